//! Turns a [`Chart`] into SVG with plotters. Slot `n` spans `n..n + 1` on the x axis.

use std::ops::Range;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::{Chart, Drawing, Error, Hit, Mark, Rule, ink};

type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// plotters divides font sizes by 1.24; this gives 11 px.
const FONT_SIZE: f64 = 13.64;
const GLYPH_WIDTH_PX: usize = 7;
const HEADROOM: f64 = 1.15;
const BAR_WIDTH_MAX_PX: f64 = 40.0;

pub(crate) fn draw(chart: &Chart) -> Result<Drawing, Error> {
    let mut svg = String::new();
    let hits = draw_into(chart, &mut svg)?;
    Ok(Drawing { svg, hits })
}

fn draw_into(chart: &Chart, svg: &mut String) -> Result<Vec<Hit>, Error> {
    let root = SVGBackend::with_string(svg, (chart.width, chart.height)).into_drawing_area();
    let values = value_range(chart);
    let tick_glyphs = RangedCoordf64::from(values.clone())
        .key_points(5)
        .into_iter()
        .map(|value| chart.unit.tick(value).chars().count())
        .fold(3, usize::max);
    let mut plot = ChartBuilder::on(&root)
        .margin_top(8)
        .margin_right(4)
        .margin_bottom(24)
        .y_label_area_size((tick_glyphs * GLYPH_WIDTH_PX + 12) as u32)
        .build_cartesian_2d(0.0..chart.slots.len() as f64, values.clone())?;
    plot.configure_mesh()
        .disable_x_mesh()
        .y_labels(5)
        .max_light_lines(0)
        .bold_line_style(ink::GRID.color)
        .axis_style(TRANSPARENT)
        .label_style(font(ink::LABEL.color))
        .y_label_formatter(&|value| chart.unit.tick(*value))
        .draw()?;

    let hits: Vec<Hit> = (0..chart.slots.len())
        .map(|slot| {
            let (left, top) = plot.backend_coord(&(slot as f64, values.end));
            let (right, bottom) = plot.backend_coord(&(slot as f64 + 1.0, values.start));
            Hit { left, top, right, bottom }
        })
        .collect();
    draw_bars(chart, &mut plot)?;
    draw_lines(chart, &mut plot)?;
    if let Some(rule) = &chart.rule {
        draw_rule(chart, rule, &mut plot)?;
    }

    let label_px = chart.slots.iter().map(|label| label.chars().count()).fold(1, usize::max) * GLYPH_WIDTH_PX;
    let stride = ((label_px + 36) * hits.len()).div_ceil(chart.width as usize);
    let style = font(ink::LABEL.color).pos(Pos::new(HPos::Center, VPos::Top));
    for (label, hit) in chart.slots.iter().zip(&hits).step_by(stride) {
        let middle = (hit.left + hit.right) / 2;
        if middle + label_px as i32 / 2 <= chart.width as i32 {
            root.draw_text(label, &style, (middle, hit.bottom + 10))?;
        }
    }
    root.present()?;
    Ok(hits)
}

fn font(color: RGBColor) -> TextStyle<'static> {
    ("monospace", FONT_SIZE).into_font().color(&color)
}

/// Each bar as its series' ink, its slot and its extent. Credits stack downwards from zero.
fn stacked_bars(chart: &Chart) -> Vec<(usize, usize, Range<f64>)> {
    let mut stacks = vec![[0.0, 0.0]; chart.slots.len()];
    let mut bars = Vec::new();
    for series in chart.series.iter().filter(|series| series.mark == Mark::Bar) {
        for (slot, value) in series.points().filter(|(_, value)| *value != 0.0) {
            let stack = &mut stacks[slot][usize::from(value < 0.0)];
            bars.push((series.ink, slot, *stack..*stack + value));
            *stack += value;
        }
    }
    bars
}

fn value_range(chart: &Chart) -> Range<f64> {
    let (low, high) = (chart.series.iter().flat_map(|series| series.points().map(|(_, value)| value)))
        .chain(stacked_bars(chart).into_iter().map(|(_, _, extent)| extent.end))
        .chain(chart.rule.as_ref().map(|rule| rule.value))
        .fold((0.0_f64, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
    low * HEADROOM..if high > 0.0 { high * HEADROOM } else { chart.unit.idle_top() }
}

fn draw_bars(chart: &Chart, plot: &mut Plot) -> Result<(), Error> {
    let slot_px = f64::from(chart.width) / chart.slots.len() as f64;
    let half = (BAR_WIDTH_MAX_PX / slot_px).min(0.66) / 2.0;
    plot.draw_series(stacked_bars(chart).into_iter().map(|(ink, slot, extent)| {
        let middle = slot as f64 + 0.5;
        let opacity = if chart.unfinished == Some(slot) { 0.45 } else { 1.0 };
        let corners = [(middle - half, extent.start), (middle + half, extent.end)];
        Rectangle::new(corners, ink::series(ink).color.mix(opacity).filled())
    }))?;
    Ok(())
}

fn draw_lines(chart: &Chart, plot: &mut Plot) -> Result<(), Error> {
    for series in chart.series.iter().filter(|series| series.mark != Mark::Bar) {
        let color = ink::series(series.ink).color;
        let points: Vec<_> = series.points().collect();
        for run in points.chunk_by(|before, after| before.0 + 1 == after.0) {
            let line: Vec<_> = run.iter().map(|(slot, value)| (*slot as f64 + 0.5, *value)).collect();
            match (series.mark, line.as_slice()) {
                (_, [alone]) => plot.draw_series([Circle::new(*alone, 2, color.filled())]),
                (Mark::Area, _) => {
                    plot.draw_series(AreaSeries::new(line, 0.0, color.mix(0.14)).border_style(color))
                }
                (Mark::Dashed, _) => plot.draw_series(DashedLineSeries::new(line, 4, 4, color.into())),
                _ => plot.draw_series(LineSeries::new(line, color)),
            }?;
        }
    }
    Ok(())
}

fn draw_rule(chart: &Chart, rule: &Rule, plot: &mut Plot) -> Result<(), Error> {
    let slots = chart.slots.len();
    let ends = [(0.0, rule.value), (slots as f64, rule.value)];
    plot.draw_series(DashedLineSeries::new(ends, 5, 4, ink::RULE.color.into()))?;

    // The label goes to the end where the series stay further from the rule.
    let clearance = |stretch: Range<usize>| {
        (chart.series.iter().flat_map(|series| series.points()))
            .filter(|(slot, _)| stretch.contains(slot))
            .fold(f64::INFINITY, |nearest, (_, value)| nearest.min((value - rule.value).abs()))
    };
    let (end, side) = if clearance(0..slots / 3) >= clearance(slots - slots / 3..slots) {
        (ends[0], HPos::Left)
    } else {
        (ends[1], HPos::Right)
    };
    let style = font(ink::RULE.color).pos(Pos::new(side, VPos::Bottom));
    plot.draw_series([EmptyElement::at(end) + Text::new(rule.label.clone(), (0, -3), style)])?;
    Ok(())
}
