package report_test

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"bist/instrument/build"
	"bist/instrument/testmode"
)

const processes, threads = 200, 4

// Each thread takes a case of its own and says so. The process then waits for the end of its input, or to be killed.
const crowd = `#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
static void *work(void *number) {
  switch ((long)number) {
%s  }
  return 0;
}
int main(int argc, char **argv) {
  pthread_t ids[4];
  char byte;
  for (long i = 0; i < 4; i++) pthread_create(&ids[i], 0, work, (void *)(4 * atol(argv[1]) + i));
  for (int i = 0; i < 4; i++) pthread_join(ids[i], 0);
  return read(0, &byte, 1);
}
`

func TestParallelAndKilledProcessesLoseNothing(t *testing.T) {
	t.Parallel()
	var cases strings.Builder
	for i := range processes*threads + 1 {
		fmt.Fprintf(&cases, "  case %d: return (void *)write(1, \"x\", 1);\n", i)
	}
	for _, mode := range []testmode.Mode{{}, {CoverageOnly: true, Counts: true}} {
		p := newProject(t, "a.c", fmt.Sprintf(crowd, &cases), mode, "gcc", "-O1", "-pthread")
		type process struct {
			*exec.Cmd
			in  io.Closer
			out io.Reader
		}
		var all []process
		for i := range processes {
			command := p.program.Command(t.Context(), build.Run{Args: []string{fmt.Sprint(i)}})
			all = append(all, process{command, must(command.StdinPipe())(t), must(command.StdoutPipe())(t)})
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
		}
		for i, one := range all {
			must(io.ReadFull(one.out, make([]byte, threads)))(t)
			killed := i%3 == 0
			if killed {
				_ = one.Process.Kill()
			} else {
				one.in.Close()
			}
			if err := one.Wait(); (err != nil) != killed {
				t.Fatalf("process %d ended with %v", i, err)
			}
		}
		file := p.load().Files[0]
		for i, arm := range file.Switches[0].Arms {
			if want := i < processes*threads; arm.Hits > 1 || (arm.Hits == 1) != want {
				t.Errorf("%+v: %v has %d hits", mode, arm.Labels, arm.Hits)
			}
		}
		if calls := file.Functions[0].Hits; mode.Counts && calls != processes*threads {
			t.Errorf("work was called %d times", calls)
		}
	}
}
