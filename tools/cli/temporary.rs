//! Temporary files and folders, which outlive neither their owner nor an interrupted program.
//!
//! While one exists, Ctrl-C and its like wait. The program ends by that same signal once the last has been removed or
//! renamed. At any other time a signal ends it at once.

use std::ffi::c_int;
use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, Once, PoisonError};

use signal_hook::consts::signal;
use signal_hook::{flag, low_level};

/// The signals by which a person or a system asks a program to stop.
#[cfg(unix)]
const SIGNALS: &[c_int] = &[signal::SIGINT, signal::SIGTERM, signal::SIGHUP, signal::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: &[c_int] = &[signal::SIGINT, signal::SIGTERM];

/// How many [`Delay`]s there are.
static DELAYS: Mutex<usize> = Mutex::new(0);
/// Whether that is none. A signal's handler cannot take the lock.
static MAY_STOP: AtomicBool = AtomicBool::new(true);
/// The signal that is waiting, or 0.
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// One of `tempfile`'s files or folders, which removes itself when it is dropped.
pub struct Temporary<T> {
    // Fields are dropped in this order.
    value: T,
    _delay: Delay,
}

impl<T> Temporary<T> {
    /// Signals wait from before it is made.
    pub fn new(make: impl FnOnce() -> io::Result<T>) -> io::Result<Self> {
        let delay = Delay::new();
        Ok(Self { value: make()?, _delay: delay })
    }

    /// Lets `keep` give it a lasting name.
    pub fn finish<R>(self, keep: impl FnOnce(T) -> R) -> R {
        keep(self.value)
    }
}

impl<T> Deref for Temporary<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Temporary<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// Holds signals back until it is dropped.
struct Delay;

impl Delay {
    fn new() -> Self {
        static HANDLERS: Once = Once::new();
        let mut delays = DELAYS.lock().unwrap_or_else(PoisonError::into_inner);
        *delays += 1;
        MAY_STOP.store(false, Ordering::SeqCst);
        HANDLERS.call_once(|| {
            for &signal in SIGNALS.iter().filter(|&&signal| !is_ignored(signal)) {
                // The handlers run in this order, so a signal that comes as the last delay ends is not lost.
                (flag::register_usize(signal, &WAITING, signal as usize))
                    .and_then(|_| flag::register_conditional_default(signal, &MAY_STOP))
                    .expect("these signals can be caught");
            }
        });
        Self
    }
}

impl Drop for Delay {
    fn drop(&mut self) {
        let mut delays = DELAYS.lock().unwrap_or_else(PoisonError::into_inner);
        *delays -= 1;
        if *delays == 0 {
            MAY_STOP.store(true, Ordering::SeqCst);
            if let signal @ 1.. = WAITING.load(Ordering::SeqCst) {
                _ = low_level::emulate_default_handler(signal as c_int);
            }
        }
    }
}

/// Whether the program was started deaf to a signal, as `nohup` starts it. A handler would undo that.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: the struct is plain data, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}
