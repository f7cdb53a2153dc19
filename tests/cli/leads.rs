//! What takes real processes to show: a stall, an order that varies, and a signal in a long import.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{ADAPTED, Folder, Running, bytes, files_in, text};

#[test]
#[ignore = "ci: waits for stalls"]
fn a_call_that_now_takes_two_seconds_is_a_finding() {
    let folder = Folder::with_toy();
    folder.plant("stall", "on_encode");
    let wanted = json!({"kind": "hang", "status": "new", "route": "plain"});
    let audit = format!("audit toy64 path:old path:new {ADAPTED}");
    let run = folder.search_for(&audit, std::slice::from_ref(&wanted)).exits(1);
    let finding = run.finding(wanted);
    assert_eq!(bytes(&finding["input"]["data"]), b"Wait");
    folder.dissent(&format!("replay {}", text(&finding["id"]))).exits(1);
}

#[test]
#[ignore = "ci: builds two sides"]
fn a_hash_sets_order_is_no_change() {
    let folder = Folder::new();
    for (side, adaptor) in [("old", "copied"), ("new", "cloned")] {
        folder.package(side, "sets", "");
        let body = format!(
            "std::collections::HashSet::<u8>::from_iter(input.iter().{adaptor}()).into_iter().collect()"
        );
        folder
            .write(format!("{side}/src/lib.rs"), format!("pub fn f(input: &[u8]) -> Vec<u8> {{ {body} }}\n"));
    }
    folder.write("dissent.toml", "[[adapter]]\nname = 'sets'\nfile = 'sets.rs'\npath = 'old'\n");
    let listing = "use crate::api::{Answer, adapter};\nadapter! { \"bytes\" { \"call\" => call(input), } }";
    folder.write("sets.rs", format!("{listing}\nfn call(input: &[u8]) -> Answer {{ Ok(sets::f(input)) }}\n"));
    let run = folder.search_through(&format!("audit sets path:old path:new {ADAPTED}"), 1000).exits(0);
    run.entry("untested", json!({"why": "inputs such as*", "fails": false}));
}

#[test]
#[ignore = "ci: reads a large file"]
fn a_signal_ends_the_check_of_a_large_import() {
    // A tag of zeros is wrong, so the first test gives a finding, which shows that the check has begun.
    let test = |number: u32| {
        let result = if number == 0 { "valid" } else { "invalid" };
        json!({"tcId": number, "key": "00", "msg": format!("{number:08x}"), "tag": "00".repeat(32), "result": result})
    };
    let tests: Vec<Value> = (0..200_000).map(test).collect();
    let folder = Folder::new();
    folder.write("v.json", json!({"algorithm": "HMACSHA256", "testGroups": [{"tests": tests}]}).to_string());
    let mut running =
        Running::start(&mut folder.command("fuzz hmac-sha256 --subject hmac --runs 10 --import v.json"));
    running.until("the check begins", |_| !files_in(&folder.path("dissent.out/findings")).is_empty());
    running.signal(Signal::TERM);
    let run = running.finish().exits(1);
    run.entry("untested", json!({"what": "v.json", "why": "it was interrupted"}));
}
