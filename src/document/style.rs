//! How a row looks, and how its slider moves.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 3]);

pub struct Swatch {
    pub name: &'static str,
    pub light: Color,
    pub dark: Color,
}

const fn swatch(name: &'static str, light: u32, dark: u32) -> Swatch {
    let ([_, r, g, b], [_, dark_r, dark_g, dark_b]) = (light.to_be_bytes(), dark.to_be_bytes());
    Swatch { name, light: Color([r, g, b]), dark: Color([dark_r, dark_g, dark_b]) }
}

/// After Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
pub const PALETTE: [Swatch; 7] = [
    swatch("Blue", 0x0072b2, 0x4fa8f5),
    swatch("Vermilion", 0xd55e00, 0xff7f41),
    swatch("Green", 0x009e73, 0x2fd1a0),
    swatch("Purple", 0xb5569b, 0xe590cb),
    swatch("Amber", 0xe69f00, 0xf5d442),
    swatch("Ink", 0x23272f, 0xe9ecf2),
    swatch("Sky", 0x56b4e9, 0xa8e0ff),
];

impl Color {
    /// Palette colours have a lighter twin for dark backgrounds.
    pub fn shown(self, dark: bool) -> Self {
        PALETTE.iter().find(|swatch| dark && swatch.light == self).map_or(self, |swatch| swatch.dark)
    }
}

impl FromStr for Color {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        value.map(|value| swatch("", value, 0).light).ok_or_else(|| "a colour is written as #RRGGBB".into())
    }
}

impl TryFrom<String> for Color {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Color {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{:02x}{:02x}{:02x}", self.0[0], self.0[1], self.0[2])
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dash {
    /// Strict edges are dashed all the same.
    #[default]
    Solid,
    Dashed,
    Dotted,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    pub color: Color,
    /// In points.
    pub width: f64,
    pub dash: Dash,
    /// The opacity of regions.
    pub fill: f64,
}

impl Style {
    pub const MAX_WIDTH: f64 = 20.0;
}

impl Default for Style {
    fn default() -> Self {
        Self { color: PALETTE[0].light, width: 2.5, dash: Dash::Solid, fill: 0.25 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Playback {
    #[default]
    Bounce,
    Loop,
    Once,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Slider {
    pub min: f64,
    pub max: f64,
    /// 0 for none.
    pub step: f64,
    /// At 1, a sweep takes `SWEEP_SECONDS`.
    pub speed: f64,
    pub playback: Playback,
}

impl Slider {
    pub const SWEEP_SECONDS: f64 = 5.0;

    /// The range, stretched to reach a typed value. One that was never set takes the scale of a large or tiny value.
    pub fn reaching(self, value: f64) -> Self {
        let (size, is_unset) = (value.abs(), [self.min, self.max] == [Self::default().min, Self::default().max]);
        if is_unset && ((1e-300..0.01).contains(&size) || (size > self.max && size < 1e300)) {
            let end = 10f64.powf((1.5 * size).log10().ceil()).copysign(value);
            return Self { min: end.min(0.0), max: end.max(0.0), ..self };
        }
        Self { min: self.min.min(value), max: self.max.max(value), ..self }
    }

    /// The nearest value that the slider can take.
    pub fn snapped(self, value: f64) -> f64 {
        let stepped =
            if self.step > 0.0 { self.min + ((value - self.min) / self.step).round() * self.step } else { value };
        stepped.clamp(self.min, self.max)
    }

    /// The value after `sweeps` lengths of travel from the minimum.
    pub fn after(self, sweeps: f64) -> f64 {
        let share = match self.playback {
            Playback::Bounce => 1.0 - (sweeps.rem_euclid(2.0) - 1.0).abs(),
            Playback::Loop => sweeps.rem_euclid(1.0),
            Playback::Once => sweeps.min(1.0),
        };
        self.snapped(self.min + share * (self.max - self.min))
    }
}

impl Default for Slider {
    fn default() -> Self {
        Self { min: -10.0, max: 10.0, step: 0.0, speed: 1.0, playback: Playback::Bounce }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColorMap {
    /// Diverging if the values have both signs, else viridis.
    #[default]
    Automatic,
    Diverging,
    Viridis,
    Magma,
    Cividis,
    /// Contour lines alone, in the row's colour.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FieldStyle {
    pub colors: ColorMap,
    /// Automatic when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// About how many contour lines span the range.
    pub contours: u8,
}

impl Default for FieldStyle {
    fn default() -> Self {
        Self { colors: ColorMap::Automatic, range: None, contours: 12 }
    }
}
