//! The ground of an authored zone, from a PNG.

use std::{fmt, io::Cursor, sync::Arc};

use marchland_space::{Random, Vec2};
use png::{BitDepth, Decoder, Transformations};

/// 128 MB of heights.
const MAX_SIDE: u32 = 8193;

#[derive(Clone, PartialEq)]
pub struct Heightmap {
    width: usize,
    /// Row by row from the top, which is the least z.
    levels: Arc<[u16]>,
}

impl Heightmap {
    /// Takes any PNG whose pixels are grey, or are red alone as terrain tools save one channel, whatever its colour type and depth.
    pub(crate) fn decode(file: &[u8]) -> Result<Self, String> {
        let unreadable = |cause| format!("is not a readable PNG: {cause}");
        let mut decoder = Decoder::new(Cursor::new(file));
        decoder.set_transformations(Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let (width, height) = reader.info().size();
        if ![width, height].iter().all(|side| (2..=MAX_SIDE).contains(side)) {
            return Err(format!("is {width} by {height} pixels, but each side must be from 2 to {MAX_SIDE}"));
        }
        let mut pixels = vec![0; reader.output_buffer_size().ok_or("is too large for this machine")?];
        let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;

        let (channels, bytes) =
            (frame.color_type.samples(), if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 });
        let colours = if channels >= 3 { 3 } else { 1 };
        let pixels = || pixels[..frame.buffer_size()].chunks_exact(channels * bytes);
        let is_grey = |pixel: &[u8]| pixel[..colours * bytes - bytes] == pixel[bytes..colours * bytes];
        let is_red = |pixel: &[u8]| pixel[bytes..colours * bytes].iter().all(|&byte| byte == 0);
        if colours > 1 && !pixels().all(is_grey) && !pixels().all(is_red) {
            return Err("has colours, but heights must be shades of grey, or of red alone".into());
        }
        // Repeating a lone byte makes 255 the same white as 65535.
        let levels = pixels().map(|pixel| u16::from_be_bytes([pixel[0], pixel[bytes - 1]])).collect();
        Ok(Self { width: width as usize, levels })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.levels)
    }

    /// From 0 for black to 1 for white. `place` runs from 0 to 1 between the centres of the corner pixels.
    pub fn level_at(&self, place: Vec2) -> f32 {
        let last = Vec2::new(self.width as f32, (self.levels.len() / self.width) as f32) - 1.0;
        let pixel = place.clamp(Vec2::ZERO, Vec2::ONE) * last;
        let corner = pixel.floor().min(last - 1.0);
        let within = pixel - corner;
        let along_x = |row: usize| {
            let index = row * self.width + corner.x as usize;
            let (near, far) = (f32::from(self.levels[index]), f32::from(self.levels[index + 1]));
            near + (far - near) * within.x
        };
        let (near, far) = (along_x(corner.y as usize), along_x(corner.y as usize + 1));
        (near + (far - near) * within.y) / f32::from(u16::MAX)
    }

    /// Of the heights, so that saving the same picture another way changes nothing.
    pub fn digest(&self) -> u64 {
        self.levels
            .iter()
            .fold(Random::new(self.width as u64), |digest, &level| digest.with(level.into()))
            .seed()
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Heightmap({:016x})", self.digest())
    }
}

#[cfg(test)]
mod tests {
    use png::{ColorType, Encoder};

    use super::*;

    /// Black and white in the top row, and a fifth and two fifths of white below.
    fn picture(colour: ColorType, depth: BitDepth, pixel: impl Fn(u8) -> Vec<u8>) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, 2, 2);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(Vec::from_iter((0..=255).flat_map(|grey| [grey; 3])));
        }
        encoder.write_header().unwrap().write_image_data(&[0, 255, 51, 102].map(pixel).concat()).unwrap();
        file
    }

    #[test]
    fn grey_is_the_same_ground_however_it_was_saved() {
        let sixteen =
            Heightmap::decode(&picture(ColorType::Grayscale, BitDepth::Sixteen, |it| vec![it; 2])).unwrap();
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::splat(0.5)].map(|place| sixteen.level_at(place));
        assert_eq!(corners, [0.0, 1.0, 0.2, 0.4]);
        for file in [
            picture(ColorType::Grayscale, BitDepth::Eight, |it| vec![it]),
            picture(ColorType::Indexed, BitDepth::Eight, |it| vec![it]),
            picture(ColorType::GrayscaleAlpha, BitDepth::Eight, |it| vec![it, 9]),
            picture(ColorType::Rgb, BitDepth::Sixteen, |it| vec![it; 6]),
            picture(ColorType::Rgba, BitDepth::Eight, |it| vec![it, it, it, 9]),
            picture(ColorType::Rgb, BitDepth::Eight, |it| vec![it, 0, 0]),
            picture(ColorType::Rgba, BitDepth::Sixteen, |it| vec![it, it, 0, 0, 0, 0, 255, 255]),
        ] {
            assert_eq!(Heightmap::decode(&file).unwrap(), sixteen);
        }
    }

    #[test]
    fn all_sixteen_bits_count() {
        let fine =
            Heightmap::decode(&picture(ColorType::Grayscale, BitDepth::Sixteen, |it| vec![0, it])).unwrap();
        assert_eq!(fine.level_at(Vec2::X), 255.0 / 65535.0);
    }

    #[test]
    fn the_largest_that_terrain_tools_export_load() {
        for (side, colour, depth) in
            [(4097, ColorType::Rgba, BitDepth::Sixteen), (8192, ColorType::Rgb, BitDepth::Eight)]
        {
            let mut file = Vec::new();
            let mut encoder = Encoder::new(&mut file, side, side);
            encoder.set_color(colour);
            encoder.set_depth(depth);
            encoder.set_compression(png::Compression::Fastest);
            let white = vec![255; (side * side) as usize * colour.samples() * depth as usize / 8];
            encoder.write_header().unwrap().write_image_data(&white).unwrap();
            assert_eq!(Heightmap::decode(&file).unwrap().level_at(Vec2::ONE), 1.0);
        }
    }

    #[test]
    fn colours_and_damage_are_refused_with_the_cause() {
        let yellow = picture(ColorType::Rgb, BitDepth::Eight, |it| vec![it, it, 0]);
        assert!(Heightmap::decode(&yellow).unwrap_err().contains("grey"));
        for damaged in [&yellow[..yellow.len() - 20], b"GIF89a", b""] {
            assert!(Heightmap::decode(damaged).unwrap_err().contains("not a readable PNG"));
        }
    }
}
