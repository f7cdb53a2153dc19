//! What `dissent bench` measured.

use dissent_results::{Benchmark, Figure, FigureValue, Line, Measurement};
use serde_json::{Value, json};

use crate::cost_table;
use crate::page::{Page, thousands};
use crate::words::size;

pub fn write(page: &mut Page, Benchmark { measurements, cycles, study }: &Benchmark) {
    let Some(study) = study else {
        for own in measurements.chunk_by(|a, b| a.primitive == b.primitive && a.operation == b.operation) {
            write_tables(page, &format!("{} {}", own[0].primitive, own[0].operation), own);
        }
        return super::cycles::write(page, cycles);
    };
    page.paragraph(0, 2, format!("{}. After {}.", study.about, study.source));
    page.gap();
    write_tables(page, &study.name, measurements);
    super::cycles::write(page, cycles);
    for figure in &study.figures {
        page.paragraph(0, 2, format!("{}: {}", figure.what, ours(figure)));
        page.paragraph(4, 2, format!("the paper: {}", figure.paper));
    }
}

pub fn fields(Benchmark { measurements, cycles, study }: &Benchmark) -> Value {
    let fits: Vec<Line> = Measurement::by_subject(measurements).filter_map(Line::through).collect();
    let mut fields = json!({ "fits": fits, "measurements": measurements, "cycles": cycles });
    if let Some(study) = study {
        let figures = Value::from_iter(study.figures.iter().map(figure_json));
        fields["study"] =
            json!({ "name": study.name, "about": study.about, "source": study.source, "figures": figures });
    }
    fields
}

fn write_tables(page: &mut Page, title: &str, measurements: &[Measurement]) {
    for mut rows in [cost_table::rows(title, measurements), cost_table::particulars(measurements)] {
        rows[1..].iter_mut().for_each(|row| row[0].insert_str(0, "  "));
        page.columns(0, &rows);
    }
    page.gap();
}

fn figure_json(figure: &Figure) -> Value {
    let value = match figure.ours {
        Some(FigureValue::Times(value) | FigureValue::CrossesAt(value)) => Some(value),
        Some(FigureValue::Cycles(cycles)) => Some(cycles as f64),
        _ => None,
    };
    json!({ "what": figure.what, "paper": figure.paper, "ours": ours(figure), "value": value })
}

fn ours(figure: &Figure) -> String {
    match &figure.ours {
        None => "not measured".to_owned(),
        Some(FigureValue::Times(value)) => format!("{value:.2} times"),
        Some(FigureValue::Cycles(cycles)) => thousands(*cycles),
        Some(FigureValue::CrossesAt(batch)) => format!("{batch:.0}"),
        Some(FigureValue::CrossedBy(batch)) => format!("already at {}", size::place(None, Some(*batch))),
        Some(FigureValue::NoCrossingUpTo(batch)) => format!("none up to {batch}"),
        Some(FigureValue::Ranking(ranked)) => {
            ranked.iter().map(|(name, ratio)| format!("{name} ({ratio:.2})")).collect::<Vec<_>>().join(", ")
        }
    }
}
