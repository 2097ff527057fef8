#!/usr/bin/env bash
# How the files beside this were made. They stand for files that users hold, so never remake them.
set -euo pipefail

profiles() {
    awk 'BEGIN {
        print "user,flag,int,decimal,float,date,time,City,exact,words,days,labels,ints"
        for (n = 1; n <= 60; n++) {
            printf "User%d@Example.org,%s,%s,", n, n % 2 ? "yes" : "no", n % 10 ? 5 * n - 100 : "?"
            printf "%d.25,%d.5,1969-12-%d,", n % 7, n % 3 - 2, 10 + n % 20
            printf "2026-03-01T00:30:%d+01:00,", 10 + n % 50
            printf "%s,%s,", n % 4 ? "Oslo" : n % 8 ? "OSLO" : "Straße", n % 2 ? "a" : "A"
            printf "%s,2026-01-01;2026-02-0%d,", n % 3 ? "red" : "red;Wine", 1 + n % 9
            printf "%s,%d;10\n", n % 20 ? "" : "sparse", n % 5 - 2
        }
    }'
}

# Profile n has n % 4 events, a day apart.
events() {
    awk 'BEGIN {
        print "user,at,order,event,amount"
        for (day = 3; day >= 1; day--)
            for (n = 1; n <= 60; n++)
                if (day <= n % 4)
                    printf "user%d@example.org,2026-03-0%dT23:30:00Z,o-%d-%d,%s,%s\n",
                        n, day, n, day, day == 1 ? "view" : "buy", day == 1 ? "" : n ".50"
    }'
}

profiles | ewah build - -o all.ewi --id user --tags labels --list words --list days \
    --list ints --type ints=int \
    --type float=float --type exact=exact --null 'int=?' --time-zone Europe/Oslo
events | ewah update all.ewi - --events at --event-id order
ewah tag all.ewi late --where 'int > 150'
printf 'user1@example.org\nuser7@example.org\n' | ewah delete all.ewi --ids -

echo '{"id": {"name": "id"}, "attributes": [{"name": "code", "kind": "category"}]}' >schema.json
awk 'BEGIN {
    print "id,code"
    for (n = 1; n <= 4300; n++) print n "," (n % 100 == 0 ? "" : n % 100 == 1 ? "É" (n + 1) : "é" n)
}' | ewah build - -o by-row.ewi --schema schema.json
rm schema.json

# Two tiles, several checksum blocks, and input options that are no defaults.
awk 'BEGIN {
    print "id,code,ratio,words,labels,price,day,third"
    for (n = 1; n <= 70000; n++) {
        printf "%d,%s,%s,", n, n % 15 ? "" : "Id" n, n % 1000 ? "" : n % 2000 ? "inf" : "-inf"
        printf "%s,%s,", n % 500 ? "" : n % 1000 ? "red+Wine" : "RED", n % 700 ? "" : n % 1400 ? "vip" : "VIP"
        printf "%s,%s,%d\n", n % 9000 ? "" : "\"1,5\"", n % 9000 ? "" : "02#01#2026", n % 3
    }
}' | ewah build - -o large.ewi --id id --type code=exact --type ratio=float --list words --tags labels \
    --list-separator + --decimal-comma --date-format '%d#%m#%Y'
