// Command faults measures detection on generated faults, each with a correct twin.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"bist/internal/faultcases"
)

const casesPerProgram = 250

func main() {
	bist := flag.String("bist", "bist", "the bist to measure")
	compiler := flag.String("cc", "gcc", "the compiler, with any flags")
	levels := flag.String("levels", "-O0 -O1 -O2 -O3", "the flags that programs take in turn")
	seed := flag.Uint64("seed", 1, "the first seed")
	programs := flag.Int("programs", 16, "how many programs, of 250 cases each")
	lostBounds := flag.Bool("lost-bounds", true, "include member arrays whose pointer passes through a field")
	flag.Parse()
	var total faultcases.Result
	for i := range *programs {
		dir, err := os.MkdirTemp("", "faults")
		if err != nil {
			log.Fatal(err)
		}
		level := strings.Fields(*levels)[i%len(strings.Fields(*levels))]
		source := faultcases.Generate(*seed+uint64(i), casesPerProgram, *lostBounds)
		result, err := faultcases.Run(dir, source, *bist, append(strings.Fields(*compiler), level)...)
		if err != nil {
			log.Fatal(err)
		}
		for _, line := range result.Missed {
			fmt.Println("missed at", level, strings.TrimSpace(line))
		}
		for _, line := range result.FalseAlarms {
			fmt.Println("FALSE ALARM at", level, strings.TrimSpace(line))
		}
		total.Faults += result.Faults
		total.Missed, total.FalseAlarms = append(total.Missed, result.Missed...), append(total.FalseAlarms, result.FalseAlarms...)
		os.RemoveAll(dir)
	}
	caught := total.Faults - len(total.Missed)
	fmt.Printf("caught %d of %d (%.1f%%), false alarms %d\n", caught, total.Faults, 100*float64(caught)/float64(total.Faults), len(total.FalseAlarms))
	if len(total.FalseAlarms) > 0 {
		os.Exit(1)
	}
}
