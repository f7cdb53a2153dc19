//! `dissent report`.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{ADAPTED, Folder, GLANCE, is_installed, source};

const MARKUP: &str =
    "<img src=\"x.png\" onerror=\"console.error(1)\"><script>document.title='run'</script></code></td>";

/// An output folder with a panic whose message is markup, lines that never ran, and costs.
fn reported() -> Folder {
    let folder = Folder::with_toy();
    let hook = format!(
        "pub fn hook(text: &[u8], _: &mut Vec<u8>) {{\n    if text.len() == 8 {{\n        panic!(\"{{}}\", {MARKUP:?});\n    }}\n    if text.len() == 99_996 {{\n        std::hint::black_box(\"<b>never</b>\");\n    }}\n}}\n"
    );
    folder.write("new/src/on_decode.rs", hook);
    folder.dissent(&format!("audit toy64 path:old path:new {GLANCE} {ADAPTED}")).exits(1);
    folder.dissent(&format!("fuzz base64 --subject data-encoding {GLANCE}")).exits(0);
    folder
        .dissent(
            "bench base64 --subject base64 --subject base64ct --size 128,1024 --time 100ms --no-instructions",
        )
        .exits(0);
    let history = source("tests/fixtures/format-1/history");
    let run = folder.dissent(&format!("report --history {}", history.display())).exits(0);
    assert_eq!(run.json["file"], "dissent.out/report.html");
    folder
}

#[test]
fn the_page_has_the_verdict_first_and_then_all_that_was_saved() {
    let page = reported().read("dissent.out/report.html");
    let parts = [
        "<h1>findings</h1>",
        "Findings that fail",
        "&lt;img src=",
        "&lt;b&gt;never",
        "Class by library",
        "<h2>Cost",
        "<svg",
        "<h2>History",
    ];
    parts.iter().fold(page.as_str(), |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part} in its place in {page}")).1
    });
    assert!(page.contains("<mark>") && !page.contains("<script") && !page.contains("<img"));
}

#[test]
#[ignore = "ci: measures a leak"]
fn a_leak_is_drawn_as_two_distributions() {
    let folder = Folder::new();
    folder.copy("timed", ".");
    folder.copy("timed/variants/early_exit.rs", "crate/src/equal.rs");
    let run = folder.dissent("leak ct-eq --subject equal --method timing --seed 1").exits(1);
    let percentiles = &run.finding(json!({"kind": "leak"}))["timing"]["leak"]["percentiles_ns"];
    assert_eq!([0, 1].map(|class| percentiles[class].as_array().unwrap().len()), [99, 99]);
    folder.dissent("report").exits(0);
    assert!(folder.read("dissent.out/report.html").contains("random secrets</div>"));
}

#[test]
fn a_page_of_nothing_or_of_a_damaged_result_is_no_pass() {
    let folder = Folder::new();
    folder.dissent("report").errs_with(&["not an output folder"]);
    folder.dissent("report --history nowhere").errs_with(&["holds no run"]);
    folder.write("dissent.out/dissent-format", "1\n");
    folder.dissent("report").exits(0);
    assert!(folder.read("dissent.out/report.html").contains("<h1>incomplete</h1>"));
    folder.dissent(&format!("fuzz base64 --subject base64 {GLANCE}")).exits(0);
    folder.dissent("report").exits(0);
    assert!(folder.read("dissent.out/report.html").contains("<h1>pass</h1>"));
    folder.write("dissent.out/results/cut.json", "{\"format\": 1");
    folder.dissent("report").exits(3);
    assert!(folder.read("dissent.out/report.html").contains("<h1>incomplete</h1>"));
}

/// The console's messages, the addresses that were asked for, and the text of the page, by Chromium's
/// own debugging protocol on a pair of pipes.
fn open_in_chromium(folder: &Folder, file: &str) -> (Vec<Value>, Vec<Value>, String) {
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
    let as_root = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let script = format!(
        "exec chromium {flags} {as_root} --user-data-dir=profile --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1"
    );
    let (piped, mut command) = (std::process::Stdio::piped, folder.program("sh", "-c"));
    let mut browser = command.arg(script).stdin(piped()).stdout(piped()).spawn().unwrap();
    let (mut to, from) = (browser.stdin.take().unwrap(), BufReader::new(browser.stdout.take().unwrap()));
    let (mut messages, mut events, mut session) = (from.split(0), Vec::new(), None);
    let mut exchange =
        |session: &Option<Value>, method: &str, parameters: Value, last: &dyn Fn(&Value) -> bool| {
            let mut request = json!({"id": 1, "method": method, "params": parameters});
            session.iter().for_each(|session| request["sessionId"] = session.clone());
            std::io::Write::write_all(&mut to, format!("{request}\0").as_bytes()).unwrap();
            loop {
                let message: Value = serde_json::from_slice(&messages.next().unwrap().unwrap()).unwrap();
                assert!(message["error"].is_null(), "{message}");
                events.push(message.clone());
                if last(&message) {
                    return message["result"].clone();
                }
            }
        };
    let is_reply = |message: &Value| message["id"] == 1;
    let target = exchange(&session, "Target.createTarget", json!({"url": "about:blank"}), &is_reply);
    let attach = json!({"targetId": target["targetId"], "flatten": true});
    session = Some(exchange(&session, "Target.attachToTarget", attach, &is_reply)["sessionId"].clone());
    for domain in ["Page", "Network", "Log", "Runtime"] {
        exchange(&session, &format!("{domain}.enable"), json!({}), &is_reply);
    }
    let address = json!({"url": format!("file://{}", folder.path(file).display())});
    exchange(&session, "Page.navigate", address, &is_reply);
    let loaded = "new Promise(done => { const give = () => done(document.title + document.body.textContent); document.readyState == 'complete' ? give() : onload = give })";
    let page = exchange(
        &session,
        "Runtime.evaluate",
        json!({"expression": loaded, "awaitPromise": true}),
        &is_reply,
    );
    exchange(&None, "Browser.close", json!({}), &is_reply);
    browser.wait().unwrap();
    let of = |methods: &[&str]| {
        events
            .iter()
            .filter(|event| methods.iter().any(|method| event["method"] == *method))
            .cloned()
            .collect::<Vec<_>>()
    };
    let requests =
        of(&["Network.requestWillBeSent"]).into_iter().map(|event| event["params"]["request"]["url"].clone());
    let console = of(&["Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown"]);
    (console, requests.collect(), page["result"]["value"].as_str().unwrap().to_owned())
}

#[test]
#[ignore = "ci: needs Chromium"]
fn chromium_shows_markup_as_text_and_neither_complains_nor_fetches() {
    if !is_installed("chromium") {
        return;
    }
    let folder = reported();
    let (console, requests, text) = open_in_chromium(&folder, "dissent.out/report.html");
    assert_eq!((console, requests.len()), (Vec::new(), 1), "{requests:?}");
    assert!(text.starts_with("dissent: findings") && text.contains(MARKUP), "{text}");
    // The same markup, unescaped, trips every one of those checks.
    folder.write("bare.html", MARKUP);
    let (console, requests, text) = open_in_chromium(&folder, "bare.html");
    assert!(
        !console.is_empty() && requests.len() == 2 && !text.contains(MARKUP),
        "{console:?} {requests:?} {text}"
    );
}
