//! The board in pixels, for videos and notebooks: the same drawing, in a font of our own choosing.

use std::convert::Infallible;

use anstyle::AnsiColor;
use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1, iso_8859_5};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Line, PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Baseline, Text};
use europoly_core::internal::game::GameView;
use europoly_core::{Error, Result};

use super::board::draw;
use super::canvas::{Cell, DOWN, Ink, LEFT, RIGHT, UP};
use europoly_core::internal::narration::Language;

/// Both sides of a picture are even, as video codecs want.
const CELL: Size = Size::new(9, 18);
const PAPER: u8 = 252;

pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Red, green and blue for each pixel, row by row.
    pub pixels: Vec<u8>,
}

impl Picture {
    pub fn of(view: GameView, language: Language) -> Result<Self> {
        let canvas = draw(view, language, None)?;
        let width = canvas.width * CELL.width as usize;
        let height = canvas.rows.len() * CELL.height as usize;
        let mut picture = Self {
            width,
            height,
            pixels: vec![PAPER; width * height * 3],
        };
        for (y, row) in (0..).zip(&canvas.rows) {
            for (x, cell) in (1..).zip(row) {
                let Ok(()) = picture.cell(
                    Point::new(x * CELL.width as i32, y * CELL.height as i32),
                    cell,
                );
            }
        }
        Ok(picture)
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&self.pixels))
            .map_err(Error::usage)?;
        Ok(bytes)
    }

    fn cell(&mut self, corner: Point, cell: &Cell) -> Result<(), Infallible> {
        let area = Rectangle::new(corner, CELL);
        let mut paper = Paper(self);
        if cell.tint != Ink::Plain {
            let [red, green, blue] = rgb(cell.tint).map(|channel| 255 - (255 - channel) / 7);
            paper.fill_solid(&area, Rgb888::new(red, green, blue))?;
        }
        let [red, green, blue] = rgb(cell.ink);
        let centre = area.center();
        let colour = Rgb888::new(red, green, blue);
        let across = CELL.width as i32 / 2;
        let down = CELL.height as i32 / 2;
        for (way, reach) in [
            (UP, (0, -down)),
            (DOWN, (0, down)),
            (LEFT, (-across, 0)),
            (RIGHT, (across, 0)),
        ] {
            if cell.lines & way != 0 {
                let line = Line::with_delta(centre, reach.into());
                line.into_styled(PrimitiveStyle::with_stroke(colour, 1))
                    .draw(&mut paper)?;
            }
        }
        if let Some(letter) = cell
            .letter
            .filter(|&letter| letter != ' ' && cell.lines == 0)
        {
            let letter = if letter == '…' { '.' } else { letter };
            let font = match (letter > 'ÿ', matches!(cell.ink, Ink::Plain | Ink::Faint)) {
                (false, true) => &iso_8859_1::FONT_9X18,
                (false, false) => &iso_8859_1::FONT_9X18_BOLD,
                (true, true) => &iso_8859_5::FONT_9X18,
                (true, false) => &iso_8859_5::FONT_9X18_BOLD,
            };
            let style = MonoTextStyle::new(font, colour);
            Text::with_baseline(
                letter.encode_utf8(&mut [0; 4]),
                corner,
                style,
                Baseline::Top,
            )
            .draw(&mut paper)?;
        }
        Ok(())
    }
}

fn rgb(ink: Ink) -> [u8; 3] {
    match ink {
        Ink::Plain | Ink::Strong => [30, 30, 30],
        Ink::Faint => [120, 120, 120],
        Ink::Colour(AnsiColor::Red) => [200, 40, 40],
        Ink::Colour(AnsiColor::Blue) => [30, 90, 200],
        Ink::Colour(AnsiColor::Green) => [20, 130, 60],
        Ink::Colour(AnsiColor::Yellow) => [175, 125, 0],
        Ink::Colour(AnsiColor::Cyan) => [0, 135, 150],
        Ink::Colour(_) => [150, 50, 170],
    }
}

struct Paper<'a>(&'a mut Picture);

impl OriginDimensions for Paper<'_> {
    fn size(&self) -> Size {
        Size::new(self.0.width as u32, self.0.height as u32)
    }
}

impl DrawTarget for Paper<'_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(point, colour) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            let at = (point.y as usize * self.0.width + point.x as usize) * 3;
            self.0.pixels[at..at + 3].copy_from_slice(&[colour.r(), colour.g(), colour.b()]);
        }
        Ok(())
    }
}
