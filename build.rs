//! Compiles `shaders/` to SPIR-V and tells the library what each shader binds.

extern crate antumbra_shaderc_link as _;

#[path = "tools/build/header.rs"]
mod header;
#[path = "tools/build/reflect.rs"]
mod reflect;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=shaders");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let header = header::glsl();
    fs::write(out.join("layouts.glsl"), &header)?;

    let mut includes = format!("&[(\"layouts.glsl\", {header:?}),\n");
    for path in files_in("shaders/include")? {
        writeln!(includes, "({:?}, {:?}),", path.file_name().unwrap_or_default(), fs::read_to_string(&path)?)?;
    }
    fs::write(out.join("includes.rs"), includes + "]")?;

    let compiler = Compiler::new()?;
    let mut options = CompileOptions::new()?;
    // SPIR-V for 1.3 would need `maintenance4`, and RenderDoc reports 1.2.
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, from, _| {
        let path = Path::new(from).with_file_name(name);
        let content = if name == "layouts.glsl" { Ok(header.clone()) } else { fs::read_to_string(&path) };
        let resolved_name = path.display().to_string();
        content.map(|content| ResolvedInclude { resolved_name, content }).map_err(|error| error.to_string())
    });

    let (mut rust, mut slots) = (String::new(), BTreeMap::new());
    for path in files_in("shaders")? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = match name.rsplit('.').next() {
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            Some("comp") => ShaderKind::Compute,
            _ => continue,
        };
        let source = fs::read_to_string(&path)?;
        let spirv = compiler
            .compile_into_spirv(&source, kind, &path.to_string_lossy(), "main", Some(&options))
            .unwrap_or_else(|error| panic!("{error}"));
        fs::write(out.join(format!("{name}.spv")), spirv.as_binary_u8())?;
        rust += &reflect::describe(&name, spirv.as_binary(), &mut slots)?;
    }
    rust += "pub mod slot {\n";
    for (name, binding) in slots {
        writeln!(rust, "    pub const {name}: u32 = {binding};")?;
    }
    Ok(fs::write(out.join("shaders.rs"), rust + "}\n")?)
}

fn files_in(folder: &str) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
