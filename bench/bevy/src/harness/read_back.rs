//! Copying the output image to the CPU.

use bevy::prelude::*;
use bevy::render::render_resource::{
    BufferDescriptor, BufferUsages, MapMode, TexelCopyBufferInfo, TexelCopyBufferLayout,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};

use super::Harness;
use crate::facts::wait_for;

const TARGET_TEXEL_BYTES: usize = 8;

impl Harness {
    /// The output image as RGB values, bottom row first.
    pub fn read_back(&self) -> Vec<f32> {
        let device = self.app.world().resource::<RenderDevice>();
        let size = self.target.size();
        let used = size.width as usize * TARGET_TEXEL_BYTES;
        let stride = RenderDevice::align_copy_bytes_per_row(used);
        let buffer = device.create_buffer(&BufferDescriptor {
            label: Some("read-back"),
            size: stride as u64 * u64::from(size.height),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let destination = TexelCopyBufferInfo {
            buffer: &buffer,
            layout: TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..default() },
        };
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_texture_to_buffer(self.target.as_image_copy(), destination, size);
        let queue = self.app.world().resource::<RenderQueue>();
        queue.submit([encoder.finish()]);

        let slice = buffer.slice(..);
        slice.map_async(MapMode::Read, |result| result.expect("mapping the image"));
        wait_for(device);
        let bytes = slice.get_mapped_range();
        bytes
            .chunks_exact(stride)
            .rev()
            .flat_map(|row| row[..used].chunks_exact(TARGET_TEXEL_BYTES))
            .flat_map(|texel| texel.chunks_exact(2).take(3))
            .map(|b| half::f16::from_le_bytes([b[0], b[1]]).to_f32())
            .collect()
    }
}
