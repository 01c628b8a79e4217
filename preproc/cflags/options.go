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
	{"-o", either, Output}, {"--output=", joined, Output}, {"--output", separate, Output},
	{"-x", either, Language},

	{"-I", either, Preprocess}, {"-D", either, Preprocess}, {"-U", either, Preprocess}, {"-A", either, Preprocess},
	{"-include-pch", separate, Preprocess}, {"-include", either, Preprocess}, {"-imacros", either, Preprocess},
	{"-iquote", either, Preprocess}, {"-isystem", either, Preprocess}, {"-idirafter", either, Preprocess},
	{"-iprefix", either, Preprocess}, {"-iwithprefixbefore", either, Preprocess}, {"-iwithprefix", either, Preprocess},
	{"-isysroot", either, Compile}, {"-imultilib", either, Compile}, {"-Xpreprocessor", separate, Preprocess},
	{"-Wp,-MD,", joined, Depend}, {"-Wp,-MMD,", joined, Depend}, {"-Wp,-MT,", joined, Depend},
	{"-Wp,", joined, Preprocess},
	{"-finput-charset=", joined, Preprocess},

	{"-save-temps=", joined, Trace},
	{"-MF", either, Depend}, {"-MT", either, Depend}, {"-MQ", either, Depend}, {"-MJ", either, Depend},

	{"-l", either, Link}, {"-L", either, Link}, {"-T", either, Link}, {"-u", either, Link}, {"-z", either, Link},
	{"-e", separate, Link}, {"-Wl,", joined, Link}, {"-Xlinker", separate, Link}, {"-rpath", separate, Link},
	{"-fuse-ld=", joined, Link}, {"--ld-path=", joined, Link}, {"-rtlib=", joined, Link}, {"--rtlib=", joined, Link},

	{"-std=", joined, Compile}, {"-B", either, Compile}, {"--sysroot=", joined, Compile},
	{"--sysroot", separate, Compile}, {"-specs=", joined, Compile}, {"--specs=", joined, Compile},
	{"-specs", separate, Compile}, {"--specs", separate, Compile}, {"--target=", joined, Compile},
	{"-target", separate, Compile}, {"-arch", separate, Compile}, {"--param", separate, Compile},
	{"-Xassembler", separate, Compile}, {"-Xclang", separate, Compile}, {"-mllvm", separate, Compile},
	{"-aux-info", separate, Compile}, {"-dumpbase-ext", separate, Compile}, {"-dumpbase", separate, Compile},
	{"-dumpdir", separate, Compile}, {"-wrapper", separate, Compile}, {"--serialize-diagnostics", separate, Compile},
}

// plainOptions holds the options without a value whose role is not Compile, or that look like one with a value.
var plainOptions = map[string]Role{
	"-c": Stage, "-S": Stage, "-E": Stage, "-M": Stage, "-MM": Stage, "-fsyntax-only": Stage,
	"-MD": Depend, "-MMD": Depend, "-MP": Depend, "-MG": Depend, "-Wp,-MP": Depend,
	"-undef": Preprocess, "-nostdinc": Preprocess,
	"-v": Trace, "-H": Trace, "-C": Trace, "-CC": Trace, "-P": Trace, "-dM": Trace, "-dD": Trace, "-save-temps": Trace,
	"-fdirectives-only": Trace, "-fpch-preprocess": Trace, "-frewrite-includes": Trace,
	"-shared": Link, "-static": Link, "-static-pie": Link, "-pie": Link, "-no-pie": Link, "-r": Link, "-s": Link,
	"-rdynamic": Link, "-nostdlib": Link, "-nostartfiles": Link, "-nodefaultlibs": Link, "-nolibc": Link,
	"-static-libgcc": Link, "-shared-libgcc": Link, "-static-libstdc++": Link, "-symbolic": Link,
}

// pathOptions holds the options whose value is a file or a folder.
var pathOptions = []string{
	"-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros", "-isysroot", "--sysroot", "--sysroot=", "-L", "-B", "-T",
}
