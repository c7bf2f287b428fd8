//! A device whose table of functions notes some calls on their way to the driver, and can report the device lost.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;

use ash::vk;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    ComputePipeline(vk::PipelineCache),
    GraphicsPipeline(vk::PipelineCache),
    Submit,
    Wait,
    ReadTimes,
}

// Each test has a thread of its own, and the library calls the device on no other.
thread_local! {
    static DRIVER: RefCell<Option<ash::Device>> = const { RefCell::new(None) };
    static CALLS: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
    static UNTIL_LOSS: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Those since this was last asked.
pub fn calls() -> Vec<Call> {
    CALLS.take()
}

/// Lets this many more of the calls that can report a lost device succeed, and has all later ones fail.
pub fn lose_device(after: usize) {
    UNTIL_LOSS.set(after);
}

fn pass_on(call: Call, to_driver: impl FnOnce(&ash::Device) -> vk::Result) -> vk::Result {
    CALLS.with_borrow_mut(|calls| calls.push(call));
    let can_fail = matches!(call, Call::Submit | Call::Wait | Call::ReadTimes);
    let is_lost = can_fail && UNTIL_LOSS.replace(UNTIL_LOSS.get().saturating_sub(1)) == 0;
    // A lost device has stopped, so a wait must still let the real one finish.
    let reaches_driver = !is_lost || call == Call::Wait;
    let result = reaches_driver.then(|| DRIVER.with_borrow(|driver| to_driver(driver.as_ref().unwrap())));
    result.filter(|_| !is_lost).unwrap_or(vk::Result::ERROR_DEVICE_LOST)
}

/// A copy of one of the device's tables, with these functions replaced.
macro_rules! spied {
    ($device:ident.$table:ident: $($name:ident($($argument:ident: $type:ty),*) => $call:expr;)*) => {{
        let mut table = $device.$table().clone();
        $(
            unsafe extern "system" fn $name($($argument: $type),*) -> vk::Result {
                // SAFETY: the arguments are the caller's own.
                pass_on($call, |driver| unsafe { (driver.$table().$name)($($argument),*) })
            }
            table.$name = $name;
        )*
        table
    }};
}

/// The same device, for this thread.
pub fn on(device: &ash::Device) -> ash::Device {
    DRIVER.set(Some(device.clone()));
    let v10 = spied! { device.fp_v1_0:
        create_compute_pipelines(
            device: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::ComputePipelineCreateInfo,
            callbacks: *const vk::AllocationCallbacks, made: *mut vk::Pipeline
        ) => Call::ComputePipeline(cache);
        create_graphics_pipelines(
            device: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::GraphicsPipelineCreateInfo,
            callbacks: *const vk::AllocationCallbacks, made: *mut vk::Pipeline
        ) => Call::GraphicsPipeline(cache);
        queue_submit(queue: vk::Queue, count: u32, infos: *const vk::SubmitInfo, fence: vk::Fence) => Call::Submit;
        queue_wait_idle(queue: vk::Queue) => Call::Wait;
        device_wait_idle(device: vk::Device) => Call::Wait;
        wait_for_fences(device: vk::Device, count: u32, fences: *const vk::Fence, all: u32, ns: u64) => Call::Wait;
        get_query_pool_results(
            device: vk::Device, pool: vk::QueryPool, first: u32, count: u32, size: usize, data: *mut c_void,
            stride: u64, flags: vk::QueryResultFlags
        ) => Call::ReadTimes;
    };
    let v13 = spied! { device.fp_v1_3:
        queue_submit2(queue: vk::Queue, count: u32, infos: *const vk::SubmitInfo2, fence: vk::Fence) => Call::Submit;
    };
    ash::Device::from_parts_1_3(device.handle(), v10, device.fp_v1_1().clone(), device.fp_v1_2().clone(), v13)
}
