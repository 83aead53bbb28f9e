#!/bin/sh
# Prints the first python3 that imports the given modules ("numpy, pytest"), or fails. The one that
# comes first on PATH often belongs to an environment that cannot see the system's packages.
IFS=:
for directory in $PATH /usr/bin; do
    if "$directory/python3" -c "import $1" 2>/dev/null; then
        echo "$directory/python3"
        exit 0
    fi
done
exit 1
