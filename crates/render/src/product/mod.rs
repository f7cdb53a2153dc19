//! What a command gives besides findings, as text and as JSON.

mod benchmark;
mod cycles;
mod listing;
mod plan;

use dissent_results::{Bisection, Product};
use serde_json::{Value, json};

use crate::page::Page;
use crate::values::quoted;
use crate::words;

pub fn write(page: &mut Page, product: &Product) {
    match product {
        Product::Listing(listed) => listing::write(page, listed),
        Product::Benchmark(measured) => benchmark::write(page, measured),
        Product::Plan(outlook) => plan::write(page, outlook),
        Product::Cache(cache) => {
            let size = |bytes| indicatif::DecimalBytes(bytes).to_string();
            page.line(
                0,
                format!("{}: {} of {}", cache.folder.display(), size(cache.bytes), size(cache.limit_bytes)),
            );
            let rows = cache.bytes_by_kind.iter().map(|(kind, &bytes)| vec![(*kind).to_owned(), size(bytes)]);
            page.columns(2, &Vec::from_iter(rows));
        }
        Product::Requirements { file, require } => {
            let file = file.display();
            let sentence = if require.is_empty() {
                format!(
                    "Wrote {file}. The project uses no crate that has an adapter; `dissent init --adapter NAME` writes one."
                )
            } else {
                format!("Wrote {file}, which requires {}.", require.join(", "))
            };
            page.paragraph(0, 2, sentence);
        }
        Product::Adapter { adapter, name, primitive, .. } => {
            page.line(0, format!("Wrote {}, and declared it in dissent.toml.", adapter.display()));
            page.line(
                0,
                format!("Fill in its functions, and then run: dissent fuzz {primitive} --subject {name}"),
            );
        }
        Product::Acceptance { file, findings } => {
            for finding in findings {
                let (id, file) = (&finding.id, file.display());
                page.paragraph(
                    0,
                    2,
                    format!("Accepted {id} in {file}: {} {}", finding.subject, finding.summary),
                );
            }
        }
        Product::HtmlPage { file } => page.line(0, format!("Wrote {}.", file.display())),
        Product::Completions { script } => {
            script.lines().for_each(|line| page.line(0, line.replace('\t', "    ")))
        }
        Product::Test { file, packages } => {
            page.line(0, format!("Wrote a test to {}. To run it:", file.display()));
            for package in packages {
                let manifest = quoted(&package.manifest.to_string_lossy());
                page.line(2, format!("cargo test --manifest-path {manifest}   # on {}", package.subject));
            }
        }
        Product::AdvisoryFile { file } => {
            page.line(
                0,
                format!("Wrote an advisory to {}. Give it a title, and widen `affected`.", file.display()),
            );
            page.line(2, format!("dissent reproduce {}", quoted(&file.to_string_lossy())));
        }
        Product::Bisection(bisection) => write_bisection(page, bisection),
        Product::Advisory(advisory) => {
            page.paragraph(0, 2, format!("{}: {}", advisory.id, advisory.title));
            if !advisory.explanation.is_empty() {
                page.paragraph(2, 0, &advisory.explanation);
            }
            if !advisory.url.is_empty() {
                page.line(2, &advisory.url);
            }
        }
    }
}

/// An object, whose fields join those of the report.
pub fn fields(product: &Product) -> Value {
    match product {
        Product::Listing(listed) => listing::fields(listed),
        Product::Benchmark(measured) => benchmark::fields(measured),
        Product::Requirements { file, require } => {
            json!({ "file": file.to_string_lossy(), "require": require })
        }
        Product::Adapter { file, adapter, .. } => {
            json!({ "file": file.to_string_lossy(), "adapter": adapter.to_string_lossy() })
        }
        Product::HtmlPage { file } | Product::AdvisoryFile { file } | Product::Acceptance { file, .. } => {
            json!({ "file": file.to_string_lossy() })
        }
        Product::Completions { script } => json!({ "script": script }),
        Product::Test { file, packages } => {
            let manifests: Vec<_> = packages.iter().map(|it| it.manifest.to_string_lossy()).collect();
            json!({ "test": file.to_string_lossy(), "test_manifests": manifests })
        }
        Product::Bisection(bisection) => json!(bisection),
        Product::Plan(outlook) => json!({ "plan": outlook }),
        Product::Cache(cache) => json!({ "cache": cache }),
        Product::Advisory(advisory) => {
            json!({ "advisory": advisory.id, "project_affected": advisory.project_affected })
        }
    }
}

fn write_bisection(page: &mut Page, bisection: &Bisection) {
    let Bisection { package, first, previous, finding, .. } = bisection;
    let deed = match &finding.deed {
        Some(deed) => words::finding::summary(deed, finding),
        None => finding.summary.clone(),
    };
    let way = if bisection.first_shows { "that" } else { "that no longer" };
    let (operation, class) = (&finding.call.operation, &finding.class);
    page.paragraph(0, 2, format!("{package} {first} is the first release {way} {deed}: {operation} {class}"));
    page.line(0, format!("{package} {previous} is the last that behaves the old way."));
    if !bisection.stepped_over.is_empty() {
        let releases: Vec<String> = bisection.stepped_over.iter().map(ToString::to_string).collect();
        let releases = releases.join(" or ");
        page.paragraph(
            0,
            2,
            format!("The change may have come earlier, in {releases}, which had to be stepped over."),
        );
    }
}
