#!/bin/sh
# Unpacks the distribution's nginx into FOLDER for the sharding tests. Installing it would start a server on port 80.
# The tests skip if this fails.
set -eu

folder=$1
if command -v nginx >/dev/null || [ -x /usr/sbin/nginx ] || [ -x "$folder/usr/sbin/nginx" ]; then exit 0; fi
mkdir -p "$folder"
cd "$folder"
# Which of these holds the program depends on the release.
for package in nginx nginx-light; do
    if apt-get download -qq "$package" 2>/dev/null; then dpkg-deb -x "$package"_*.deb .; fi
    rm -f ./*.deb
    if [ -x usr/sbin/nginx ]; then exit 0; fi
done
echo "No nginx was found, so the sharding tests will be skipped."
