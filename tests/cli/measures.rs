//! Measures wherever the command takes an attribute.

use crate::Folder;

const ORDERS: &str = "\
user,time,event,amount
1,2026-03-01,view,
1,2026-03-02,buy,10.50
1,2026-03-20,buy,2.25
2,2026-03-05,view,
2,2026-03-30,buy,7.00
3,2026-03-07,view,
";

fn shop() -> Folder {
    let folder = Folder::new();
    folder.write("orders.csv", ORDERS);
    folder.line("build orders.csv --id user --events time -o shop.ewi").prints("");
    folder
}

#[test]
fn measures_describe_and_order_profiles() {
    let folder = shop();
    folder.line("count shop.ewi 'DID(time IN LAST 12 DAYS)' --as-of 2026-03-31").prints("2\n");
    folder.line("stats shop.ewi 'SUM(amount)'").shows("19.75");
    folder.line("stats shop.ewi 'COUNT(event = veiw)'").shows("count").says("`view`");
    let funnel = "FUNNEL(event = view, event IN (buy, 'a,)') WITHIN 7 DAYS)";
    let names = format!("{funnel},DID(amount > 1)");
    folder.run(&["facet", "shop.ewi", &names, "--sum", "SUM(amount)"]).shows("2\ttrue\t1\t12.75\n");
    folder
        .line("rows shop.ewi --select 'COUNT(event IN (view, buy)),MAX(time)' --by 'MIN(amount)'")
        .prints(
            "user,\"COUNT(event IN (view, buy))\",MAX(time)\n\
             2,2,2026-03-30\n1,3,2026-03-20\n3,1,2026-03-07\n",
        );
}

#[test]
fn measures_choose_the_profiles_of_an_edit() {
    let folder = shop();
    folder.line("tag shop.ewi loyal --where 'COUNT(event = buy) >= 2'").prints("");
    folder.line("count shop.ewi loyal").prints("1\n");
    folder
        .line("delete shop.ewi 'DID(event = view) AND NOT DID(event = bye)'")
        .fails(1)
        .says("bye");
    folder.line("delete shop.ewi 'NOT DID(event = buy)'").prints("");
    folder.line("count shop.ewi").prints("2\n");
}
