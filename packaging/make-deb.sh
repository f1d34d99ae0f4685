#!/bin/sh
# make-deb.sh FOLDER VERSION: packs what is installed in FOLDER/debian/kindred, and leaves it beside FOLDER.
set -eu
umask 022

root=debian/kindred
install -d "$1/$root/DEBIAN"
install -m 755 packaging/debian/postinst packaging/debian/prerm packaging/debian/postrm "$1/$root/DEBIAN"
cp packaging/debian/control "$1/debian"
cd "$1"

echo /etc/kindred/kindred.conf >$root/DEBIAN/conffiles
# The changelog is where dpkg's tools look for the version.
printf 'kindred (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
    "$2" "$(sed -n 's/^Maintainer: //p' debian/control)" "$(date -R)" >debian/changelog
{ echo "The dashboard includes D3, under these terms:" && echo && cat /usr/share/doc/node-d3/copyright; } \
    >$root/usr/share/doc/kindred/copyright
gzip -9n $root/usr/share/man/man1/kindred.1
strip $root/usr/bin/kindred
dpkg-shlibdeps $root/usr/bin/kindred
dpkg-gencontrol -P$root
dpkg-deb --root-owner-group -Zgzip --build $root ..
