//! The Vulkan instance, and what its validation layer says.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex};

use ash::ext::debug_utils;
use ash::vk;

use super::loader::load;
use super::requirements::Requirements;
use crate::error::{During, Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const RENDERDOC_LAYER: &CStr = c"VK_LAYER_RENDERDOC_Capture";

pub(super) type Messages = Mutex<Vec<String>>;

pub(super) struct Instance {
    pub raw: ash::Instance,
    pub messages: Arc<Messages>,
    /// Whether objects can be named and passes labelled.
    pub has_debug_utils: bool,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// `None` if the instance is the host's.
    entry: Option<ash::Entry>,
}

impl Instance {
    pub fn of_host(raw: ash::Instance, has_debug_utils: bool) -> Self {
        Self { raw, messages: Arc::default(), has_debug_utils, messenger: None, entry: None }
    }

    /// `extensions` are static C strings.
    pub fn new(validate: bool, extensions: &[*const c_char]) -> Result<Self> {
        Self::create(load()?, None, validate, extensions)
    }

    /// RenderDoc's layer is an implicit one, which the loader also lets a program ask for by name.
    pub fn with_renderdoc(validate: bool) -> Result<Self> {
        let entry = load()?;
        // SAFETY: takes no handle.
        let offered = unsafe { entry.enumerate_instance_layer_properties() }.during("the instance")?;
        if !offered.iter().any(|layer| layer.layer_name_as_c_str() == Ok(RENDERDOC_LAYER)) {
            return Err(Error::NoRenderDoc);
        }
        Self::create(entry, Some(RENDERDOC_LAYER), validate, &[])
    }

    fn create(entry: ash::Entry, layer: Option<&CStr>, validate: bool, extensions: &[*const c_char]) -> Result<Self> {
        // SAFETY: takes no handle.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.during("the instance")?;
        let has_debug_utils =
            validate || offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(debug_utils::NAME));
        let presents = !extensions.is_empty();
        let (flags, portability) = Requirements::instance_extensions(&offered);
        let layers = Vec::from_iter(layer.into_iter().chain(validate.then_some(VALIDATION_LAYER)).map(CStr::as_ptr));
        let application =
            vk::ApplicationInfo::default().engine_name(c"Antumbra").api_version(Requirements::API_VERSION);
        let create = |flags, portability: &[&CStr]| {
            let optional = portability.iter().copied().chain(has_debug_utils.then_some(debug_utils::NAME));
            let extensions = Vec::from_iter(extensions.iter().copied().chain(optional.map(CStr::as_ptr)));
            let info = vk::InstanceCreateInfo::default()
                .flags(flags)
                .application_info(&application)
                .enabled_extension_names(&extensions)
                .enabled_layer_names(&layers);
            // SAFETY: the names are static C strings.
            unsafe { entry.create_instance(&info, None) }
        };
        let created = match create(flags, &portability) {
            // RenderDoc 1.24's layer refuses portability enumeration, although the loader offers it.
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => create(Default::default(), &[]),
            other => other,
        };
        let raw = match created {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) if validate => return Err(Error::NoValidationLayer),
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) if layer.is_some() => return Err(Error::NoRenderDoc),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(no_driver()),
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) if presents => {
                return Err(Error::NoDevice("no driver can present to this window system".into()));
            }
            other => other.during("the instance")?,
        };
        let mut instance = Self { raw, messages: Arc::default(), has_debug_utils, messenger: None, entry: Some(entry) };
        if validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&mut self) -> Result<()> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(keep_message))
            .user_data(Arc::as_ptr(&self.messages).cast_mut().cast());
        // SAFETY: `messages` outlives the messenger, which `drop` destroys.
        let messenger = unsafe { self.debug_utils().create_debug_utils_messenger(&info, None) };
        self.messenger = Some(messenger.during("the debug messenger")?);
        Ok(())
    }

    fn debug_utils(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(self.entry(), &self.raw)
    }

    pub fn entry(&self) -> &ash::Entry {
        self.entry.as_ref().expect("the instance is the library's own")
    }

    pub fn may_be_validating(&self) -> bool {
        self.messenger.is_some() || self.entry.is_none()
    }
}

pub(super) fn no_driver() -> Error {
    let advice = if cfg!(target_os = "macos") {
        "install the Vulkan SDK, or Homebrew's molten-vk"
    } else if cfg!(windows) {
        "install or update the graphics driver"
    } else {
        "on Debian and Ubuntu, mesa-vulkan-drivers runs without a GPU"
    };
    Error::NoDevice(format!("no driver is installed ({advice})"))
}

unsafe extern "system" fn keep_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` gave it.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    super::lock::lock(messages).push(text.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a device owns its instance, so it is already gone.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            if self.entry.is_some() {
                self.raw.destroy_instance(None);
            }
        }
    }
}
