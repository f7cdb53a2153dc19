//! Charts, as inline SVG. They hold only numbers and our own words. `style.css` turns their black into
//! the page's ink, and gives each colour a dash of its own, so that they read without colour too.

use std::error::Error;

use minijinja::Value;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::page::nanoseconds;
use crate::words;

const SIZE: (u32, u32) = (440, 250);
const FONT: (&str, u32) = ("sans-serif", 15);
/// From Okabe and Ito's palette for colour-blind readers: those that show on both white and near-black.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
];
const MARKS: [&str; 11] = ["●", "▲", "■", "◆", "▼", "○", "△", "□", "◇", "▽", "×"];
/// A longer history is drawn as the medians of so many stretches.
const MOST_POINTS: usize = 240;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

/// How the line at this position looks, for a legend.
pub fn key(at: usize) -> Option<Value> {
    svg((44, 18), |area| {
        area.draw(&PathElement::new([(0, 9), (44, 9)], colour(at).stroke_width(2)))?;
        Ok(area.draw(&Text::new(MARKS[at % MARKS.len()], (22, 9), centred(colour(at))))?)
    })
}

/// Time against bytes or items, both by logarithm. `None` with fewer than two sizes.
pub fn against_size(lines: &[Vec<(f64, f64)>], counts_items: bool) -> Option<Value> {
    let (left, right) =
        span(lines.iter().flatten().map(|point| point.0)).filter(|(left, right)| left < right)?;
    let (low, high) = span(lines.iter().flatten().map(|point| point.1))?;
    let mut sizes: Vec<f64> = lines.iter().flatten().map(|point| point.0).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.dedup();
    let steps = if high / low > 30.0 { &[1.0][..] } else { &[1.0, 2.0, 5.0] };
    let times = (0..12).flat_map(|power| steps.iter().map(move |step| step * 10f64.powi(power)));
    let (low, high) = (low / 1.6, high * 1.6);
    let times = times.filter(|time| (low..high).contains(time)).collect();
    svg(SIZE, |area| {
        let across = (left / 1.2..right * 1.2).log_scale().with_key_points(sizes);
        let mut chart =
            frame(area).build_cartesian_2d(across, (low..high).log_scale().with_key_points(times))?;
        let size =
            |size: &f64| if counts_items { size.to_string() } else { words::size::bytes(*size as usize) };
        let time = |ns: &f64| nanoseconds(*ns).replace(".0 ", " ");
        let mut mesh = chart.configure_mesh();
        mesh.label_style(FONT).max_light_lines(0).x_label_formatter(&size).y_label_formatter(&time);
        mesh.x_desc(if counts_items { "items" } else { "message" }).draw()?;
        for (at, line) in lines.iter().enumerate() {
            chart.draw_series(LineSeries::new(line.iter().copied(), colour(at).stroke_width(2)))?;
            chart.draw_series(
                line.iter().map(|&point| Text::new(MARKS[at % MARKS.len()], point, centred(colour(at)))),
            )?;
        }
        Ok(())
    })
}

/// For two classes, the share of calls that are over by each time. A coarse clock would comb a histogram.
pub fn distributions(percentiles_ns: &[Vec<f32>; 2]) -> Option<Value> {
    // The slowest few are interruptions, and would squeeze the rest against the axis.
    let curve = |times: &[f32]| {
        (1..=95).zip(times).map(|(share, &ns)| (f64::from(ns), f64::from(share))).collect::<Vec<_>>()
    };
    let curves = [curve(&percentiles_ns[0]), curve(&percentiles_ns[1])];
    let (left, right) = span(curves.iter().flatten().map(|point| point.0))?;
    let margin = ((right - left) / 20.0).max(1.0);
    let chart = svg(SIZE, |area| {
        let mut chart = frame(area).build_cartesian_2d(left - margin..right + margin, 0.0..100.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.label_style(FONT).max_light_lines(0).x_labels(5).y_labels(6).x_desc("nanoseconds");
        mesh.x_label_formatter(&|ns| format!("{ns:.0}"))
            .y_label_formatter(&|share| format!("{share:.0}%"))
            .draw()?;
        for (at, curve) in curves.iter().enumerate() {
            chart.draw_series(LineSeries::new(curve.iter().copied(), colour(at).stroke_width(2)))?;
            let marked = curve.iter().skip(9 + 10 * at).step_by(20);
            chart.draw_series(marked.map(|&point| Text::new(MARKS[at], point, centred(colour(at)))))?;
        }
        Ok(())
    })?;
    Some(minijinja::context! { svg => chart, keys => [key(0), key(1)] })
}

/// Values by run, with a numbered line at each of `marks`.
pub fn over_runs(points: &[(f64, f64)], marks: &[f64], date: &dyn Fn(f64) -> String) -> Option<Value> {
    let middle = |stretch: &[(f64, f64)]| {
        let mut values: Vec<f64> = stretch.iter().map(|point| point.1).collect();
        values.sort_by(f64::total_cmp);
        (stretch[stretch.len() / 2].0, values[values.len() / 2])
    };
    let (left, right) = span(points.iter().map(|point| point.0).chain(marks.iter().copied()))?;
    let points: Vec<(f64, f64)> =
        points.chunks(points.len().div_ceil(MOST_POINTS).max(1)).map(middle).collect();
    let (low, high) = span(points.iter().map(|point| point.1))?;
    let margin = ((high - low) / 6.0).max(high / 50.0);
    let (low, high) = ((low - margin).max(0.0), high + margin);
    let value = |value: &f64| match high {
        ..100.0 => format!("{value:.2}"),
        ..1e5 => format!("{value:.0}"),
        _ => format!("{value:.2e}"),
    };
    svg(SIZE, |area| {
        let dated = [left, (left + right) / 2.0, right].map(|run| run as i32).to_vec();
        let across = (left as i32 - 1..right as i32 + 1).with_key_points(dated);
        let mut chart = frame(area).build_cartesian_2d(across, low..high)?;
        let mut mesh = chart.configure_mesh();
        mesh.label_style(FONT).max_light_lines(0).y_labels(5).x_desc("runs");
        mesh.x_label_formatter(&|&run| date(run.into())).y_label_formatter(&value).draw()?;
        for (&run, number) in marks.iter().zip(1..) {
            chart.draw_series(LineSeries::new(
                [(run as i32, low), (run as i32, high - margin / 1.5)],
                colour(1).stroke_width(1),
            ))?;
            chart.draw_series([Text::new(
                number.to_string(),
                (run as i32, high - margin / 4.0),
                centred(BLACK),
            )])?;
        }
        let line = LineSeries::new(
            points.iter().map(|&(run, value)| (run as i32, value)),
            colour(0).filled().stroke_width(2),
        );
        chart.draw_series(line.point_size(if points.len() > 40 { 0 } else { 3 }))?;
        Ok(())
    })
}

fn svg(size: (u32, u32), draw: impl FnOnce(&Area) -> Drawn) -> Option<Value> {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
    draw(&area).ok().and(area.present().ok())?;
    drop(area);
    Some(Value::from_safe_string(text))
}

fn frame<'a, 'b, 'c>(area: &'a Area<'b>) -> ChartBuilder<'a, 'c, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(8).margin_right(36).x_label_area_size(42).y_label_area_size(58);
    builder
}

fn colour(at: usize) -> RGBColor {
    COLOURS[at % COLOURS.len()]
}

fn centred(colour: RGBColor) -> TextStyle<'static> {
    TextStyle {
        color: colour.to_backend_color(),
        ..TextStyle::from(FONT).pos(Pos::new(HPos::Center, VPos::Center))
    }
}

/// The least and the greatest, if all are positive or zero, and of a size that an axis can take.
fn span(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let span = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    (span.0 >= 0.0 && span.1 < 1e18).then_some(span)
}
