#!/bin/sh
# Prints the C table of embedded files. Each argument is PATH or NAME=PATH.
set -eu

echo '#include "kindred/base/embedded.h"'
number=0
table=
for entry in "$@"; do
    path=${entry#*=}
    number=$((number + 1))
    # The checksum makes this output change whenever the file does.
    sum=$(cksum <"$path")
    printf '/* %s */ extern const char embedded_%d[];\n' "$sum" "$number"
    printf '__asm__(".pushsection .rodata\\nembedded_%d: .incbin \\"%s\\"\\n.byte 0\\n.popsection");\n' \
        "$number" "$path"
    table="$table{\"${entry%%=*}\", embedded_$number, ${sum#* }},"
done
printf 'const EmbeddedFile embedded_files[] = {%s{0}};\n' "$table"
