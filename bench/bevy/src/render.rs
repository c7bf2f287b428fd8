//! The `render` command.

use crate::Outcome;
use crate::harness::Harness;
use crate::options::Options;

/// The image, as a PFM file.
pub fn run(harness: &mut Harness, options: &Options) -> Outcome<Vec<u8>> {
    let mut image = vec![0.0; options.size.x as usize * options.size.y as usize * 3];
    for _ in 0..options.average {
        harness.step()?;
        for (sum, value) in image.iter_mut().zip(harness.read_back()) {
            *sum += value / options.average as f32;
        }
    }
    // A device error only surfaces in the frame after it happened.
    harness.step()?;
    let mut file = format!("PF\n{} {}\n-1.0\n", options.size.x, options.size.y).into_bytes();
    file.extend(image.iter().flat_map(|value| value.to_le_bytes()));
    Ok(file)
}
