#!/usr/bin/env bash
# How the files beside this were made. They stand for files that users hold, so never remake them.
set -euo pipefail

table() {
    awk 'BEGIN {
        print "text,number,flag,int,decimal,float,date,time,City,exact,words,codes,days,labels"
        for (n = 1; n <= 400; n++) {
            printf "u-%d,%d,%s,%s,", n, 1000 * n, n % 2 ? "yes" : "no", n % 10 ? 5 * n - 1000 : ""
            printf "%d.25,%d.5,1969-12-%d,", n % 7, n % 3 - 2, 10 + n % 20
            printf "2026-03-01T09:30:%dZ,", 10 + n % 50
            printf "%s,%s,", n % 4 ? "北京" : "Straße", n % 2 ? "a" : "A"
            printf "%s,%s,", n % 3 ? "red" : "red;Wine", n % 5 ? "" : "x;X"
            printf "2026-01-01;2026-02-0%d,", 1 + n % 9
            print (n == 1 ? "first" : n == 400 ? "sparse;Last" : n % 50 ? "" : "sparse")
        }
    }'
}

table | ewah build - -o all.ewi --id text --exclude number --tags labels \
    --list words --list codes --list days --type float=float --type exact=exact --type codes=exact
ewah tag all.ewi late --where 'int > 500'
printf 'u-1\nu-77\n' | ewah delete all.ewi --ids -

table | ewah build - -o consecutive.ewi --columns flag
printf '1\n77\n' | ewah delete consecutive.ewi --ids -

table | ewah build - -o ascending.ewi --columns flag --id number
table | ewah build - -o clustered.ewi --columns flag --id number --cluster
for index in ascending.ewi clustered.ewi; do
    printf '1000\n77000\n' | ewah delete $index --ids -
done
