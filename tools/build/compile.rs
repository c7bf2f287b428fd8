//! GLSL to SPIR-V, for `build.rs` and for the library at run time.

use std::io;
use std::path::Path;

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

/// The include that is generated from `renderer/layouts.rs`.
pub const HEADER: &str = "layouts.glsl";

/// Where GLSL comes from, and how it is compiled.
pub struct Glsl<'a> {
    /// Gives a file's text.
    pub read: &'a (dyn Fn(&Path) -> io::Result<String> + Sync),
    /// The text of [`HEADER`].
    pub header: &'a str,
    /// Whether the SPIR-V holds its source and line numbers.
    pub keeps_source: bool,
}

/// `None` if the file is not a shader.
pub fn stage_of(path: &Path) -> Option<ShaderKind> {
    match path.extension()?.to_str()? {
        "vert" => Some(ShaderKind::Vertex),
        "frag" => Some(ShaderKind::Fragment),
        "comp" => Some(ShaderKind::Compute),
        _ => None,
    }
}

impl Glsl<'_> {
    /// Fails with the compiler's own messages, on a warning too.
    pub fn compile(&self, path: &Path) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
        let read = |path: &Path| (self.read)(path).map_err(|error| format!("{}: {error}", path.display()));
        // Some versions of glslang garble the text that they embed around a character that is not ASCII.
        let ascii = |text: &str| text.replace(|letter: char| !letter.is_ascii(), "?");
        let mut options = CompileOptions::new()?;
        // SPIR-V for 1.3 would need `maintenance4`, and RenderDoc reports 1.2.
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        options.set_warnings_as_errors();
        if self.keeps_source {
            options.set_generate_debug_info();
        }
        options.set_include_callback(|name, _, from, _| {
            let path = Path::new(from).with_file_name(name);
            let content = if name == HEADER { ascii(self.header) } else { ascii(&read(&path)?) };
            // A variant includes a whole shader, and only one of them may give the version.
            let content = content.replacen("#version", "// #version", 1);
            Ok(ResolvedInclude { resolved_name: path.display().to_string(), content })
        });
        let (source, stage) = (ascii(&read(path)?), stage_of(path).ok_or("it is not a shader")?);
        let spirv =
            Compiler::new()?.compile_into_spirv(&source, stage, &path.to_string_lossy(), "main", Some(&options))?;
        Ok(spirv.as_binary().into())
    }
}
