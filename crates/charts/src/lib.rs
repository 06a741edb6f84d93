//! Charts for the console and for invoices: SVG, plus a hit box per slot for hover and click.
//!
//! Values are floats because they only place ink. Exact figures belong in the tooltip or table beside a chart.

mod axis;
mod draw;
mod ink;

use std::ops::RangeInclusive;

pub use axis::Unit;
use plotters::drawing::DrawingAreaErrorKind;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const SIDE_PX: RangeInclusive<u32> = 100..=8192;
const SLOTS: RangeInclusive<usize> = 1..=2000;
const SERIES_MAX: usize = 32;
const VALUE_MAX: f64 = 1e24;

#[derive(Clone, Debug, Deserialize, ToSchema)]
pub struct Chart {
    pub width: u32,
    pub height: u32,
    pub unit: Unit,
    /// The label of each equal step along the x axis; as many are printed as fit.
    pub slots: Vec<String>,
    pub series: Vec<Series>,
    pub rule: Option<Rule>,
    /// The slot whose period has not ended. Its bars are drawn faint.
    pub unfinished: Option<usize>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[schema(as = ChartSeries)]
pub struct Series {
    pub mark: Mark,
    /// Its place in the palette.
    pub ink: usize,
    /// One for each slot. A missing value leaves a gap.
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ChartMark)]
pub enum Mark {
    /// Stacked on the bar series before it.
    Bar,
    Area,
    Line,
    Dashed,
}

/// A dashed horizontal line, such as a budget.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[schema(as = ChartRule)]
pub struct Rule {
    pub value: f64,
    pub label: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Drawing {
    pub svg: String,
    /// One for each slot, in order.
    pub hits: Vec<Hit>,
}

/// In pixels from the top left.
#[derive(Debug, Serialize, ToSchema)]
pub struct Hit {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a chart's sides are {SIDE_PX:?} pixels long")]
    Size,
    #[error("a chart has {SLOTS:?} slots, and up to {SERIES_MAX} series with one value for each slot")]
    Shape,
    #[error("a chart's values are numbers no larger than {VALUE_MAX:e}")]
    Value,
    #[error(transparent)]
    Drawing(#[from] DrawingAreaErrorKind<std::io::Error>),
}

impl Chart {
    pub fn draw(&self) -> Result<Drawing, Error> {
        let slots = self.slots.len();
        let mut values = (self.series.iter().flat_map(|series| series.values.iter().flatten()))
            .chain(self.rule.as_ref().map(|rule| &rule.value));
        if !SIDE_PX.contains(&self.width) || !SIDE_PX.contains(&self.height) {
            Err(Error::Size)
        } else if !SLOTS.contains(&slots)
            || self.series.len() > SERIES_MAX
            || self.series.iter().any(|series| series.values.len() != slots)
        {
            Err(Error::Shape)
        } else if !values.all(|value| value.abs() <= VALUE_MAX) {
            Err(Error::Value)
        } else {
            draw::draw(self)
        }
    }
}

impl Series {
    fn points(&self) -> impl Iterator<Item = (usize, f64)> {
        self.values.iter().enumerate().filter_map(|(slot, value)| Some((slot, (*value)?)))
    }
}

impl Drawing {
    /// Swaps each colour for the console's CSS variable, so that the drawing follows the theme.
    pub fn themed(self) -> Self {
        Self { svg: ink::to_css_variables(&self.svg), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(mark: Mark, series: &[&[Option<f64>]]) -> Chart {
        Chart {
            width: 600,
            height: 200,
            unit: Unit::Count,
            slots: (0..series[0].len()).map(|slot| format!("day {slot}")).collect(),
            series: (series.iter().enumerate())
                .map(|(ink, values)| Series { mark, ink, values: values.to_vec() })
                .collect(),
            rule: None,
            unfinished: None,
        }
    }

    #[test]
    fn the_axis_reaches_the_top_of_the_stack_and_hit_boxes_tile_the_plot() {
        let drawing = chart(Mark::Bar, &[&[Some(40.0), None], &[Some(40.0), Some(1.0)]]).draw().unwrap();
        assert!(drawing.svg.contains("\n80\n"), "{}", drawing.svg);
        assert_eq!(drawing.svg.matches("<rect").count(), 3);
        assert_eq!(drawing.hits.len(), 2);
        assert_eq!(drawing.hits[0].right, drawing.hits[1].left);
    }

    #[test]
    fn a_missing_value_breaks_the_line() {
        let drawing =
            chart(Mark::Area, &[&[Some(1.0), Some(2.0), None, Some(1.0), Some(3.0)]]).draw().unwrap();
        assert_eq!(drawing.svg.matches("<polygon").count(), 2);
    }

    #[test]
    fn labels_stay_text_and_every_colour_follows_the_theme() {
        let mut chart = chart(Mark::Bar, &[&[Some(1.0)]]);
        chart.slots = vec!["<script>".into()];
        chart.rule = Some(Rule { value: 2.0, label: "</text><a>".into() });
        let svg = chart.draw().unwrap().themed().svg;
        assert!(svg.contains("&lt;script&gt;") && svg.contains("&lt;/text&gt;&lt;a&gt;"), "{svg}");
        assert!(svg.contains("var(--series-0)") && !svg.contains("=\"#"), "{svg}");
    }

    #[test]
    fn impossible_charts_are_refused() {
        assert!(matches!(chart(Mark::Bar, &[&[]]).draw(), Err(Error::Shape)));
        assert!(matches!(chart(Mark::Bar, &[&[None], &[None, None]]).draw(), Err(Error::Shape)));
        assert!(matches!(chart(Mark::Line, &[&[Some(f64::NAN)]]).draw(), Err(Error::Value)));
        assert!(matches!(Chart { width: 0, ..chart(Mark::Bar, &[&[None]]) }.draw(), Err(Error::Size)));
    }
}
