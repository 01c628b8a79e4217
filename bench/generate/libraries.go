package main

import "strings"

type library struct {
	name    string // of Debian's source package
	sources []string
	flags   []string
	plants  []plant
}

// plant is a fault, made by changing the first place that has some text. Its finding matches `shows`.
type plant struct{ file, from, to, shows string }

var libraries = []*library{
	{"cjson", []string{"cJSON.c"}, nil, []plant{
		{"cJSON.c", "strlen(valuestring) <= strlen(object->valuestring)", "strlen(valuestring) <= strlen(object->valuestring) + 1", `strcpy writes .*valuestring`},
		{"cJSON.c", "    if (node)\n", "    if (1)\n", `memset .*'node', which is null`},
		{"cJSON.c", "unsigned char number_buffer[26]", "unsigned char number_buffer[22]", `sprintf .*number_buffer`},
		{"cJSON.c", `can_read(input_buffer, 5) && (strncmp((const char*)buffer_at_offset(input_buffer), "false"`,
			`can_read(input_buffer, 2) && (strncmp((const char*)buffer_at_offset(input_buffer), "false"`, `strncmp reads`},
		{"cJSON.c", "if (number >= INT_MAX)", "if (number >= 1e12)", `'number' is .* does not fit in int`},
		{"cJSON.c", "escape_characters += 5;", "escape_characters += 3;", `sprintf .*output_pointer|'output\[`},
	}},
	{"zlib", strings.Fields("adler32.c compress.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c uncompr.c zutil.c"), []string{"-DHAVE_HIDDEN"}, []plant{
		{"inflate.c", "if (copy > have) copy = have;\n                if (copy > left) copy = left;", "\n                if (copy > left) copy = left;", `inflate.c.*memcpy`},
		{"deflate.c", "level < 0 || level > 9 ||", "level < 0 || level > 10 ||", `configuration_table`},
	}},
	{"bzip2", strings.Fields("blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c"), nil, []plant{
		{"decompress.c", "nGroups < 2 || nGroups > BZ_N_GROUPS", "nGroups < 2", `decompress.c.*index 6 `},
		{"bzlib.c", "   if (s == NULL) return BZ_MEM_ERROR;\n", "\n", `bzlib.c.*'s' is null`},
	}},
}
