//! Which of the new side's taint reports the old side doesn't account for.
//!
//! Lines move and functions are renamed, so neither a line's number nor its file tells. A site is followed by
//! the text of its line, and failing that by its function.

use dissent_results::{Site, Taint};

/// A site of the old side that no new one has been matched with yet.
struct Unmatched<'a> {
    site: &'a Site,
    is_public: bool,
}

/// A division that the old side has only in a build for size doesn't account for one in the plain build.
pub fn gained(old: &Taint, new: &Taint) -> Vec<Site> {
    let in_plain = |sites: &[Site]| sites.iter().filter(|site| site.opt_level.is_none()).cloned().collect();
    let plain = |taint: &Taint| Taint {
        sites: in_plain(&taint.sites),
        public: in_plain(&taint.public),
        ..Taint::default()
    };
    let mut gained = unaccounted(&plain(old), &plain(new));
    gained.extend(unaccounted(old, new).into_iter().filter(|site| site.opt_level.is_some()));
    gained
}

fn unaccounted(old: &Taint, new: &Taint) -> Vec<Site> {
    let leaky = old.sites.iter().map(|site| Unmatched { site, is_public: false });
    let public = old.public.iter().map(|site| Unmatched { site, is_public: true });
    let mut lost: Vec<Unmatched> = leaky.chain(public).collect();
    let mut fresh: Vec<&Site> = new.public.iter().chain(&new.sites).collect();

    // The same line in the same function, however often it is now written out.
    let is_kept = |a: &Site, b: &Site| same_function(a, b) && same_text(a, b);
    lost.retain(|old| !fresh.iter().any(|site| is_kept(old.site, site)));
    fresh.retain(|site| !old.sites.iter().chain(&old.public).any(|old| is_kept(old, site)));

    // The same line elsewhere: it was moved, or its function was renamed.
    fresh
        .retain(|site| take(&mut lost, |old| !site.source.is_empty() && same_text(old.site, site)).is_none());

    // A function that lost a leaky line was rewritten, into any number of lines. What is left over was
    // renamed as well. A branch that was public stands for one line only.
    let in_place = |old: &Site, new: &Site| same_function(old, new);
    let anywhere = |old: &Site, new: &Site| old.kind == new.kind;
    for may_have_become in [in_place, anywhere] {
        let mut at = 0;
        while let Some(&site) = fresh.get(at) {
            match take(&mut lost, |old| may_have_become(old.site, site)) {
                Some(old) if old.is_public => drop(fresh.remove(at)),
                Some(old) => {
                    // Its other lost lines went the same way, unless it is gone and may have been split.
                    if same_function(old.site, site) {
                        lost.retain(|other| !same_function(other.site, site));
                    }
                    fresh.retain(|other| !same_function(other, site));
                    at = 0;
                }
                None => at += 1,
            }
        }
    }
    fresh.into_iter().filter(|site| new.sites.contains(site)).cloned().collect()
}

fn take<'a>(lost: &mut Vec<Unmatched<'a>>, wanted: impl Fn(&Unmatched) -> bool) -> Option<Unmatched<'a>> {
    lost.iter().position(wanted).map(|at| lost.remove(at))
}

fn same_function(a: &Site, b: &Site) -> bool {
    (a.kind, &a.package, &a.function) == (b.kind, &b.package, &b.function)
}

fn same_text(a: &Site, b: &Site) -> bool {
    a.kind == b.kind && a.source.split_whitespace().eq(b.source.split_whitespace())
}

#[cfg(test)]
mod tests {
    use dissent_results::SiteKind;

    use super::*;

    /// From entries of the form `function: text`. A text that starts with `t[` is an address, and an entry that
    /// starts with `pub` is public.
    fn taint(entries: &[&str], first_line: usize) -> Taint {
        let mut taint = Taint::default();
        for (line, entry) in (first_line..).zip(entries) {
            let (function, source) = entry.trim_start_matches("pub ").split_once(": ").unwrap();
            let site = Site {
                kind: if source.starts_with("t[") { SiteKind::Address } else { SiteKind::Branch },
                package: "toy".to_owned(),
                file: format!("src/{first_line}.rs"),
                line,
                function: function.to_owned(),
                source: source.to_owned(),
                opt_level: None,
            };
            if entry.starts_with("pub ") { taint.public.push(site) } else { taint.sites.push(site) }
        }
        taint
    }

    #[test]
    fn a_division_is_new_when_it_reaches_the_plain_build() {
        let at = |opt_level| {
            let site = taint(&["f: a / Q"], 1).sites.remove(0);
            Taint { sites: vec![Site { kind: SiteKind::Division, opt_level, ..site }], ..Taint::default() }
        };
        let (plain, small) = (at(None), at(Some(dissent_results::SizeLevel::Z)));
        assert_eq!(gained(&small, &plain), plain.sites);
        assert_eq!(gained(&Taint::default(), &small), small.sites);
        assert_eq!(gained(&plain, &small), []);
        assert_eq!(gained(&small, &small), []);
    }

    #[test]
    fn a_new_site_is_new_and_a_refactored_one_is_not() {
        type Sites = &'static [&'static str];
        let table: [(&str, Sites, Sites, Sites); 15] = [
            ("a first leak", &[], &["f: if a"], &["f: if a"]),
            ("moved", &["f: if a"], &["f: if  a"], &[]),
            ("renamed", &["f: if a"], &["g: if a"], &[]),
            ("rewritten", &["f: t[a]"], &["f: t[b]", "f: t[c]"], &[]),
            ("renamed and rewritten", &["f: t[a]"], &["g: t[b]", "g: t[c]"], &[]),
            ("split", &["f: t[a]", "f: t[b]"], &["g: t[c]", "h: t[d]"], &[]),
            ("written out twice", &["f: t[a]"], &["f: t[a]", "f: t[a]"], &[]),
            ("another function", &["f: if a"], &["f: if a", "g: if b"], &["g: if b"]),
            ("a copy in another function", &["f: if a"], &["g: if a", "f: if a"], &["g: if a"]),
            ("beside the old one", &["f: if a"], &["f: if a", "f: if b"], &["f: if b"]),
            ("beside a renamed one", &["f: if a"], &["g: if b", "g: if a"], &["g: if b"]),
            ("beside a rewritten one", &["f: if a", "f: if b"], &["g: if d", "f: if c"], &["g: if d"]),
            ("another kind", &["f: if a"], &["f: t[a]"], &["f: t[a]"]),
            ("public under its old name", &["pub f: if e"], &["g: if e"], &[]),
            ("beside a public one", &["pub f: if e"], &["pub f: if e2", "f: if a"], &["f: if a"]),
        ];
        for (name, old, new, expected) in table {
            let gained = gained(&taint(old, 1), &taint(new, 50));
            let gained: Vec<String> =
                gained.iter().map(|site| format!("{}: {}", site.function, site.source)).collect();
            assert_eq!(gained, expected, "{name}");
        }
    }
}
