//! `antumbra devices`: what Vulkan offers.

use antumbra::gpu;
use anyhow::{Result, ensure};

use crate::terminal::{self, row};

/// Lists the devices, and fails if the renderer can use none of them.
pub fn run() -> Result<()> {
    let devices = gpu::devices()?;
    let mut rows = vec![row!["device", "name", "kind", "driver", "status"]];
    for (index, device) in devices.iter().enumerate() {
        let status = match device.missing.as_slice() {
            [] => "usable".into(),
            missing => format!("lacks {}", missing.join(", ")),
        };
        rows.push(row![index, device.name, device.kind, device.driver, status]);
    }
    terminal::print(&terminal::table(&rows, 5))?;
    ensure!(devices.iter().any(|device| device.missing.is_empty()), "there is no usable Vulkan device");
    Ok(())
}
