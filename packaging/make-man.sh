#!/bin/sh
# make-man.sh BINARY DOCDIR: prints the man page, with the options that the binary's --help lists.
set -eu

options() {
    "$@" --help | sed -n '/^  --/,$p' | sed -e '/^$/d; s/\\/\\e/g; s/-/\\-/g' \
        -e 's/^\([^ ].*\):$/.SS \1/; s/^  \([^ ].*\)/.TP\n\\fB\1\\fR/; s/^  */\\\&/'
}

cat <<PAGE
.TH KINDRED 1 "" "$("$1" --version)"
.ad l
.SH NAME
kindred \- find the themes in posts, reviews, tickets and tables
.SH SYNOPSIS
.nf
\fBkindred cluster\fR \fIFILE\fR [\fB\-\-\fINAME VALUE\fR]...
\fBkindred\fR [\fB\-\-\fINAME VALUE\fR]...
\fBkindred pull\fR [\fBmultilingual\fR | \fIOWNER\fB/\fINAME\fR]
\fBkindred dump \-\-data\-dir\fR \fIDIR OUT.db\fR
.fi
.SH DESCRIPTION
.B kindred cluster
finds the themes in a file, or in standard input if
.I FILE
is \-. It needs no daemon and stores nothing. Data goes to standard output, and the rest to standard error.
.PP
.B kindred
alone is the daemon, which serves an HTTP API and a dashboard.
.PP
.B kindred pull
fetches a sentence encoder from Hugging Face. From then on, texts are grouped by meaning as well as by words.
.PP
.B kindred dump
writes a data directory or a backup as plain SQLite tables.
.SH OPTIONS OF CLUSTER
$(options "$1" cluster)
.SH SETTINGS OF THE DAEMON
Each is a flag, a variable such as KINDRED_DATA_DIR and a key of the \-\-config file, in that order of precedence.
$(options "$1")
.SH EXIT STATUS
0 on success, 2 for a wrong option, and 1 for any other failure.
.SH FILES
.TP
.I \$XDG_DATA_HOME/kindred/encoders
The encoders that were pulled; by default under ~/.local/share.
.SH EXAMPLES
.nf
kindred cluster reviews.csv
kindred cluster reviews.csv \-\-k 8 \-\-format csv > themed.csv
kindred cluster tickets.jsonl \-\-theme Billing \-\-theme Delivery
.fi
.SH SEE ALSO
The manual starts at $2/README.md.
PAGE
