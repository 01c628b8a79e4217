package cflags

// form says how an option takes its value.
type form uint8

const (
	either   form = iota // -Idir or -I dir
	joined               // -Wl,x
	separate             // -Xlinker x
)

// valueOptions holds the options that take a value. Where one name begins another, the longer stands first.
var valueOptions = []struct {
	name string
	form form
	role Role
}{
	{"-o", either, Output}, {"-x", either, Language},

	{"-I", either, Preprocess}, {"-D", either, Preprocess}, {"-U", either, Preprocess}, {"-A", either, Preprocess},
	{"-include-pch", separate, Preprocess}, {"-include", either, Preprocess}, {"-imacros", either, Preprocess},
	{"-isystem-after", either, Preprocess}, {"-iwithsysroot", either, Preprocess}, {"-cxx-isystem", either, Preprocess},
	{"-iquote", either, Preprocess}, {"-isystem", either, Preprocess}, {"-idirafter", either, Preprocess},
	{"-iprefix", either, Preprocess}, {"-iwithprefixbefore", either, Preprocess}, {"-iwithprefix", either, Preprocess},
	{"-isysroot", either, Compile}, {"-imultilib", either, Compile}, {"-imultiarch", either, Compile}, {"-Xpreprocessor", separate, Preprocess},
	{"-Wp,-M", joined, Depend}, {"-Wp,", joined, Preprocess},
	{"--embed-dir=", joined, Preprocess}, {"--embed-directory=", joined, Preprocess}, {"--embed-directory", separate, Preprocess},
	{"-iframeworkwithsysroot", either, Preprocess}, {"-iframework", either, Preprocess},
	{"-stdlib++-isystem", either, Preprocess},
	{"-finput-charset=", joined, Preprocess},

	{"-save-temps=", joined, Trace},
	{"-MF", either, Depend}, {"-MT", either, Depend}, {"-MQ", either, Depend}, {"-MJ", either, Depend},
	{"-dependency-file", separate, Depend}, {"-dependency-dot", separate, Depend}, {"-gen-cdb-fragment-path", separate, Depend},

	{"-Ttext", separate, Link}, {"-Tdata", separate, Link}, {"-Tbss", separate, Link},
	{"-l", either, Link}, {"-L", either, Link}, {"-T", either, Link}, {"-u", either, Link}, {"-z", either, Link},
	{"-e", separate, Link}, {"-Wl,", joined, Link}, {"-Xlinker", separate, Link}, {"-rpath", separate, Link},
	{"-fuse-ld=", joined, Link}, {"--ld-path=", joined, Link}, {"-rtlib=", joined, Link}, {"--rtlib=", joined, Link},

	{"-std=", joined, Compile}, {"--std", separate, Compile}, {"-B", either, Compile}, {"--sysroot=", joined, Compile},
	{"-masm=", joined, Compile}, {"-fpack-struct=", joined, Compile},
	{"--sysroot", separate, Compile}, {"-specs=", joined, Compile}, {"--specs=", joined, Compile},
	{"-specs", separate, Compile}, {"--specs", separate, Compile}, {"--target=", joined, Compile},
	{"-target", separate, Compile}, {"-arch", separate, Compile}, {"--param", separate, Compile},
	{"-Xassembler", separate, Compile}, {"-Xclang", separate, Compile}, {"-mllvm", separate, Compile},
	{"-aux-info", separate, Compile}, {"-dumpbase-ext", separate, Compile}, {"-dumpbase", separate, Compile},
	{"-dumpdir", separate, Compile}, {"-wrapper", separate, Compile}, {"--serialize-diagnostics", separate, Compile},
	{"-serialize-diagnostics", separate, Compile}, {"--config", separate, Compile}, {"-resource-dir", separate, Compile},
	{"-ivfsoverlay", separate, Compile}, {"-mthread-model", separate, Compile}, {"-meabi", separate, Compile},
	{"-Xanalyzer", separate, Compile}, {"-G", separate, Compile}, {"-F", separate, Preprocess},
	{"--dump", separate, Trace}, {"--dump=", joined, Trace}, {"--print-file-name", separate, Compile}, {"--print-prog-name", separate, Compile},
	{"--output-pch", separate, Compile}, {"-ccc-gcc-name", separate, Compile}, {"-Xopenmp-target", separate, Compile},
}

// longOptions holds the short form of each long one. A value follows after "=" or as the next word.
var longOptions = map[string]string{
	"--output": "-o", "--language": "-x", "--compile": "-c", "--assemble": "-S", "--preprocess": "-E",
	"--dependencies": "-M", "--user-dependencies": "-MM", "--write-dependencies": "-MD", "--write-user-dependencies": "-MMD",
	"--define-macro": "-D", "--undefine-macro": "-U", "--assert": "-A", "--include": "-include", "--imacros": "-imacros",
	"--include-directory": "-I", "--include-directory-after": "-idirafter", "--include-prefix": "-iprefix",
	"--include-with-prefix": "-iwithprefix", "--include-with-prefix-after": "-iwithprefix", "--include-with-prefix-before": "-iwithprefixbefore",
	"--no-standard-includes": "-nostdinc", "--no-standard-libraries": "-nostdlib", "--no-warnings": "-w", "--verbose": "-v",
	"--trace-includes": "-H", "--save-temps": "-save-temps", "--dumpbase": "-dumpbase", "--dumpbase-ext": "-dumpbase-ext", "--dumpdir": "-dumpdir",
	"--library-directory": "-L", "--for-linker": "-Xlinker", "--for-assembler": "-Xassembler", "--force-link": "-u", "--entry": "-e",
	"--prefix": "-B", "--shared": "-shared", "--static": "-static", "--static-pie": "-static-pie", "--pie": "-pie",
	"--symbolic": "-symbolic", "--print-missing-file-dependencies": "-MG",
	"--comments": "-C", "--comments-in-macros": "-CC", "--no-line-commands": "-P",
}

// plainOptions holds the options without a value whose role is not Compile, or that look like one with a value.
var plainOptions = map[string]Role{
	"-c": Stage, "-S": Stage, "-E": Stage, "-M": Stage, "-MM": Stage, "-fsyntax-only": Stage,
	"-MD": Depend, "-MMD": Depend, "-MP": Depend, "-MG": Depend,
	"-undef": Preprocess, "-nostdinc": Preprocess,
	"-v": Trace, "-H": Trace, "-C": Trace, "-CC": Trace, "-P": Trace, "-save-temps": Trace,
	"-dM": Trace, "-dD": Trace, "-dN": Trace, "-dI": Trace, "-dU": Trace, "-fdebug-cpp": Trace, "-Wp,-P": Trace, "-Wp,-C": Trace,
	"-fdirectives-only": Trace, "-fpch-preprocess": Trace, "-frewrite-includes": Trace,
	"-shared": Link, "-static": Link, "-static-pie": Link, "-pie": Link, "-no-pie": Link, "-r": Link, "-s": Link,
	"-rdynamic": Link, "-nostdlib": Link, "-nostartfiles": Link, "-nodefaultlibs": Link, "-nolibc": Link,
	"-static-libgcc": Link, "-shared-libgcc": Link, "-static-libstdc++": Link, "-symbolic": Link,
	"-nostdlib++": Link, "-N": Link, "-n": Link, "-t": Link, "-Z": Link,
}

// pathOptions holds the options whose value is a file or a folder.
var pathOptions = []string{
	"-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros", "-isysroot", "--sysroot", "--sysroot=", "-L", "-B", "-T",
	"--embed-dir=", "--embed-directory=", "--embed-directory",
}

// searchedOptions holds those among them whose file is looked for along a path if it is not in the working folder.
var searchedOptions = []string{"-include", "-imacros", "-T"}
