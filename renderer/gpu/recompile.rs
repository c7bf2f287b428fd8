//! Compiling the shaders again at run time, by the code that `build.rs` uses.

extern crate antumbra_shaderc_link as _;

#[path = "../../tools/build/compile.rs"]
mod compile;
#[path = "../../tools/build/reflect.rs"]
mod reflect;

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io, mem};

use compile::{Glsl, HEADER};
use rayon::prelude::*;
use reflect::Resource;
use spirq::var::Variable;

use super::device::Gpu;
use super::lock::lock;
use super::pipeline::Shader;
use crate::error::{Error, Result};
use crate::shadow::glsl;

/// Each built-in shader, with its text.
static SOURCES: &[(&Shader, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// SPIR-V for [`Gpu::set_shaders`]. The default is the built-in; any other holds its GLSL, for a debugger to show.
#[derive(Clone, Default)]
pub struct Shaders(HashMap<&'static str, Vec<u32>>);

impl Shaders {
    /// The built-in shaders, with their GLSL.
    pub fn with_source() -> Result<Self> {
        Self::compile(Path::new("shaders"), &|path| {
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            let shader = SOURCES.iter().find(|(shader, _)| shader.name == name).map(|(_, text)| *text);
            shader.or_else(|| glsl::include(name)).map(String::from).ok_or(io::ErrorKind::NotFound.into())
        })
    }

    /// An edited copy of the crate's `shaders` folder. A shader may stop using a resource or a vertex attribute, but
    /// one that uses more than it did when the crate was built is refused, as its pass would not supply that.
    ///
    /// # Safety
    /// Shaders are trusted: these must keep within the resources that they are given.
    pub unsafe fn from_folder(folder: &Path) -> Result<Self> {
        Self::compile(folder, &|path| fs::read_to_string(path))
    }

    fn compile(folder: &Path, read: &(dyn Fn(&Path) -> io::Result<String> + Sync)) -> Result<Self> {
        let glsl = Glsl { read, header: glsl::include(HEADER).expect("it is generated"), keeps_source: true };
        let compile = |&(shader, _): &(&Shader, _)| {
            let spirv = glsl.compile(&folder.join(shader.name)).and_then(|spirv| fits(shader, &spirv).map(|()| spirv));
            let refused = |problem: String| Error::Shader { file: shader.name, problem: problem.trim_end().into() };
            Ok((shader.name, spirv.map_err(|problem| refused(problem.to_string()))?))
        };
        SOURCES.par_iter().map(compile).collect::<Result<_>>().map(Self)
    }
}

/// Fails unless the layout, the barriers and the vertex streams that were made for `built` also serve `spirv`.
fn fits(built: &Shader, spirv: &[u32]) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let (old, new) = (reflect::variables(&bytemuck::pod_collect_to_vec(built.spirv))?, reflect::variables(spirv)?);
    let supplied = reflect::resources(&old)?;
    let is_served = |wanted: &Resource| {
        let is_same = |had: &Resource| (&had.name, had.slot, had.kind) == (&wanted.name, wanted.slot, wanted.kind);
        supplied.iter().any(|had| is_same(had) && (had.writes || !wanted.writes))
    };
    if let Some(Resource { name, slot, .. }) = reflect::resources(&new)?.iter().find(|wanted| !is_served(wanted)) {
        return Err(
            format!("its pass does not bind `{name}` at {slot} for this use, so the change needs a build").into()
        );
    }
    let input = |variable: &Variable| match variable {
        Variable::Input { location, ty, .. } => Some((location.loc(), ty.clone())),
        _ => None,
    };
    match new.iter().filter_map(input).find(|wanted| !old.iter().filter_map(input).any(|had| had == *wanted)) {
        Some((at, ty)) => Err(format!("it was given no {ty} at location {at}, so the change needs a build").into()),
        None => Ok(()),
    }
}

impl Gpu {
    /// Has every pipeline that is made from now on use these, so make a new renderer next. Returns the earlier ones.
    pub fn set_shaders(&self, shaders: Shaders) -> Shaders {
        Shaders(mem::replace(&mut lock(&self.0.recompiled), shaders.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(file: &str, edit: impl Fn(String) -> String + Sync) -> String {
        let read =
            |path: &Path| fs::read_to_string(path).map(|text| if path.ends_with(file) { edit(text) } else { text });
        Shaders::compile(&Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"), &read).err().unwrap().to_string()
    }

    #[test]
    fn no_shader_needs_more_than_a_usable_device_has() {
        // Shader, ClipDistance, ImageQuery and DerivativeControl [Vulkan, "SPIR-V Capabilities"]. There is
        // none for subgroups, so nothing can depend on their size or on when they reconverge.
        const CAPABILITIES: [u32; 4] = [1, 32, 50, 51];
        const OP_CAPABILITY: u32 = 2 << 16 | 17;
        for (shader, _) in SOURCES {
            let buffers = shader.bindings.iter().filter(|used| used.kind == ash::vk::DescriptorType::STORAGE_BUFFER);
            assert!(buffers.count() as u32 <= crate::gpu::adapter::STORAGE_BUFFERS, "{}", shader.name);
            let words: Vec<u32> = bytemuck::pod_collect_to_vec(shader.spirv);
            let declared = Vec::from_iter(words[5..].chunks(2).take_while(|pair| pair[0] == OP_CAPABILITY));
            let are_common = declared.iter().all(|pair| CAPABILITIES.contains(&pair[1]));
            assert!(!declared.is_empty() && are_common, "{}: {declared:?}", shader.name);
        }
    }

    #[test]
    fn a_shader_that_does_not_compile_or_fit_its_pass_is_refused_by_name() {
        let message = refusal("tonemap.comp", |_| "#version 460\nnonsense".into());
        assert!(message.contains("tonemap.comp:2"), "{message}");
        let shader = |declaration: &str| format!("#version 460\n{declaration}\nvoid main() {{ gl_Position = extra; }}");
        let message = refusal("screen.vert", |_| shader("layout(binding = 50) uniform Extra { vec4 extra; };"));
        assert!(message.starts_with("screen.vert") && message.contains("`Extra` at 50"), "{message}");
        let message = refusal("screen.vert", |_| shader("layout(location = 3) in vec4 extra;"));
        assert!(message.contains("location 3"), "{message}");
    }
}
