#!/bin/sh
# make-venv.sh FOLDER REQUIREMENTS: makes or updates a Python environment, outside the checkout.
set -eu

cmp -s "$2" "$1/requirements.txt" && exit 0
echo "Installing the Python packages of $2 in $1"
[ -x "$1/bin/pip" ] || /usr/bin/python3 -m venv "$1"
"$1/bin/pip" install --quiet --requirement "$2"
cp "$2" "$1/requirements.txt"
