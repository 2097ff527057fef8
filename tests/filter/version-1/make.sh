#!/usr/bin/env bash
# How the files beside this were made. They stand for files that users hold, so never remake them.
set -euo pipefail

build() {
    seq -f 'key %g' 1100 | ewah filter build - -o "$1.ewf" --seed 7 "${@:2}"
}

build bloom --rate 0.01
build bloom-low-rate --rate 1e-6
build scalable --kind scalable --rate 0.01 --capacity 1024
build counting --kind counting --rate 0.1
build counting-wide --kind counting --rate 0.1 --wide-counters
build cuckoo --kind cuckoo --rate 0.01
build cuckoo-low-rate --kind cuckoo --rate 1e-6
