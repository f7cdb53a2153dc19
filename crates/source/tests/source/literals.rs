//! The words that a release adds to the fuzzer's dictionary.

use crate::fixture::library;

fn gained(old: &str, new: &str) -> Vec<Vec<u8>> {
    dissent_source::Diff::between(library(old).path(), library(new).path()).unwrap().new_literals()
}

#[test]
fn each_kind_of_literal_becomes_a_word() {
    let new = r#"fn f() { g("open"); g(b"\xffab"); g([1, 0x02, b'c']); g(0x0102_0304); g("c0ffee"); }"#;
    let expected: [&[u8]; 7] =
        [b"open", b"\xffab", b"\x01\x02c", &[4, 3, 2, 1], &[0xc0, 0xff, 0xee], &[1, 2, 3, 4], b"c0ffee"];
    assert_eq!(gained("", new), expected);
}

#[test]
fn old_short_documented_and_tested_literals_are_left_out() {
    let new = r#"/** "docs" */ fn g() { h("kept", "ab", 0xffff); } #[test] fn t() { h("tested") }"#;
    assert!(gained(r#"fn f() { h("kept") }"#, new).is_empty());
}

#[test]
fn a_new_table_does_not_crowd_out_a_lone_constant() {
    let table: String = (0..5000).map(|entry| format!("{},", 1_000_000 + entry)).collect();
    let words = gained("", &format!("static T: [u32; 5000] = [{table}]; const K: &str = \"sesame\";"));
    assert_eq!(words.len(), 256);
    assert!(words.contains(&b"sesame".to_vec()));
}
