//! Colours by role. A drawing is made in the light theme's colours, so that it prints as it is.

use plotters::style::RGBColor;

#[derive(Clone, Copy)]
pub(crate) struct Ink {
    /// The console's CSS variable for this role.
    variable: &'static str,
    pub color: RGBColor,
}

const fn ink(variable: &'static str, rgb: u32) -> Ink {
    Ink { variable, color: RGBColor((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8) }
}

pub(crate) const GRID: Ink = ink("--border", 0xE1E4EA);
pub(crate) const LABEL: Ink = ink("--text-dim", 0x5B6371);
pub(crate) const RULE: Ink = ink("--attention", 0x855400);
const SERIES: [Ink; 6] = [
    ink("--series-0", 0x6A5CE0),
    ink("--series-1", 0x1C9DB5),
    ink("--series-2", 0xD9822B),
    ink("--series-3", 0xC4569B),
    ink("--series-4", 0x4C9A52),
    ink("--series-5", 0x8A92A1),
];

/// Series past the palette share its last, grey, ink.
pub(crate) fn series(index: usize) -> Ink {
    SERIES[index.min(SERIES.len() - 1)]
}

pub(crate) fn to_css_variables(svg: &str) -> String {
    [GRID, LABEL, RULE].into_iter().chain(SERIES).fold(svg.to_owned(), |svg, ink| {
        let RGBColor(r, g, b) = ink.color;
        svg.replace(&format!("=\"#{r:02X}{g:02X}{b:02X}\""), &format!("=\"var({})\"", ink.variable))
    })
}
