// What Rust and GLSL share. `build.rs` turns this file into `layouts.glsl`. Structs have no padding and blocks use
// scalar layout, so both sides agree. "Relative" positions are world positions less the eye.
layouts! {
    /// The side of a screen tile, in pixels.
    const TILE: u32 = 8;
    /// The side of a square, in tiles. A pass that has an invocation for each tile has a workgroup for each square.
    const SQUARE: u32 = 8;
    /// How many parts the pixels of a tile are sorted into.
    const PARTS: usize = 3;
    /// The side of the depth pyramid's finest cells, in texels.
    const CELL: u32 = 8;
    /// The most lights that may reach the view at once.
    const MAX_LIGHTS: u32 = 16384;
    /// A one-dimensional job is dispatched in rows of this many workgroups, to stay within Vulkan's limit.
    const GROUPS_PER_ROW: u32 = 256;
    /// `LightData::first_face` of a light that casts no shadow.
    const NO_FACES: u32 = 0xFFFFFFFF;
    /// `LightData::first_face` of a light that walls keep from everything in view. It has no faces either.
    const WALLED_OFF: u32 = 0xFFFFFFFE;
    /// The most levels of detail of a shape, for each of its two uses.
    const LEVELS: usize = 8;
    /// In the table of casters' commands, for a shape that is not drawn in that way.
    const NO_COMMAND: u32 = 0xFFFFFFFF;
    /// The side of the finest cells of the picture's depth, in pixels, and that of the coarse ones in fine ones.
    const DEPTH_CELL: u32 = 8;
    /// `LightData::only_face` or `Bound::face` when each tap has to find its own.
    const ANY_FACE: u32 = 6;
    /// The tangent of the widest angle over which a blocker is blurred.
    const WIDEST_KERNEL: f32 = 1.0;
    /// No region of a cube's face reaches a greater tangent, as no guard band is wider than a third of what it covers.
    const WIDEST_REGION: f32 = 1.34;
    /// The range of a light that has none. Its square is finite.
    const ENDLESS_M: f32 = 1e18;
    const SHOW_SHADOW: u32 = 0;
    const SHOW_PENUMBRA: u32 = 1;
    const SHOW_ATLAS: u32 = 2;
    const SHOW_TILES: u32 = 3;
    /// `DebugParams::light` for no restriction.
    const EVERY_LIGHT: u32 = 0xFFFFFFFF;
    /// An entry of `Morph::first` for an attribute that the target leaves alone.
    const NOT_DISPLACED: u32 = 0xFFFFFFFF;
    /// From a mirror to the roughest surface.
    const ENVIRONMENT_LEVELS: u32 = 6;

    ---

    struct PyramidShape {
        /// Cells in a row of the finest level.
        width: u32,
        /// The index of each level's first cell.
        first: [u32; 8],
    }

    /// What the shadow passes, and whoever reads their mask, know of the frame.
    struct ViewData {
        /// From pixel coordinates and depth.
        relative_from_pixel: Mat4,
        /// Its dot product with (relative, 1) is the size of a pixel there, in metres.
        pixel_size: Vec4,
        /// Homogeneous: the direction to the eye is xyz - relative * w.
        eye: Vec4,
        right: Vec3,
        far_depth: f32,
        down: Vec3,
        light_count: u32,
        size: UVec2,
        tiles: UVec2,
        atlas_texel: Vec2,
        pair_capacity: u32,
        job_capacity: u32,
        block_capacity: u32,
        /// The most that the device's rounding of triangles' corners can move a surface, in pixels or in texels.
        raster_error: f32,
        /// That of a light which has a tile to itself.
        effort: f32,
        /// A light with less than this share of a tile's light is faint there.
        faint_share: f32,
        /// The most taps in a blocker search.
        search_taps: u32,
        /// The most taps in a filter.
        filter_taps: u32,
        /// Filter taps for each texel of kernel radius.
        taps_per_texel: f32,
        /// Whether tiles that are proved lit or dark skip the filter.
        skips_tiles: u32,
        /// Whether any light has no range.
        has_endless_lights: u32,
        pyramid: PyramidShape,
    }

    struct LightData {
        /// Relative.
        position: Vec3,
        range_m: f32,
        /// Colour times candela.
        intensity: Vec3,
        radius_m: f32,
        /// For a directional light, the distance of the point light that stands for it; otherwise 0.
        sun_m: f32,
        /// Zero for a point light.
        direction: Vec3,
        cos_outer: f32,
        /// 1 / (cos inner - cos outer).
        cone_scale: f32,
        /// 1 to square the cone's falloff, 0 to leave it linear.
        cone_squared: f32,
        strength: f32,
        min_kernel_m: f32,
        max_kernel_m: f32,
        /// No blocker's inverse distance is greater.
        nearest: f32,
        /// Its six records in the face buffer.
        first_face: u32,
        /// How many of them a directional light uses.
        cascades: u32,
        /// The one that a narrow spot uses.
        only_face: u32,
        /// Into the axes in which its faces are those of a cube.
        light_from_world: Mat3,
    }

    struct FaceData {
        /// Where the face's axis meets the atlas. Positions in a face are in texels from there.
        centre: Vec2,
        /// The position of the region's middle, which is 0 unless the face is cropped.
        middle: Vec2,
        /// Half the region's side, in texels.
        half_size: f32,
        /// That, less the guard band.
        half_covered: f32,
        /// Texels for each unit of tangent.
        scale: f32,
        /// Turns depth into 1 / z. It is 0 for a face that was not drawn, which so blocks nothing.
        inverse_near: f32,
    }

    /// Bounds on the depths in a square of the atlas.
    struct Cell {
        nearest: f32,
        farthest: f32,
        /// No texel is nearer than the plane with this depth at the cell's centre...
        ceiling: f32,
        /// ...and this change for each texel.
        slope: Vec2,
    }

    /// A rectangle of cells to bring up to date.
    struct PyramidJob {
        /// The cells in the jobs before it.
        first: u32,
        origin: UVec2,
        width: u32,
    }

    struct PyramidParams {
        shape: PyramidShape,
        level: u32,
        jobs: u32,
        cells: u32,
    }

    /// Pixels of a tile that lie close together, and what they have in common.
    struct Part {
        /// Their box; `low` exceeds `high` if there are none.
        low: Vec3,
        high: Vec3,
        /// One pixel's position and face normal.
        anchor: Vec3,
        normal: Vec3,
        /// How far any pixel is from that plane.
        spread_m: f32,
        /// How far any pixel's normal is from that one.
        spread_normal: f32,
        /// Which of the traits in `include/mask_format.glsl` any pixel has.
        traits: u32,
        /// A bit for each pixel of the tile, row by row.
        members: UVec2,
    }

    /// A screen tile. Its parts keep an object's edge apart from what is seen behind it.
    struct Tile {
        parts: [Part; PARTS],
        /// A byte for each row, then for each column, whose bit i says that pixels i and i + 1 are on one surface.
        links: [u32; 4],
    }

    /// A tile's run of pairs, in the order of their lights.
    struct TileList {
        first: u32,
        count: u32,
        /// Every light's, if there was no room for the pairs.
        effort: f32,
        /// `Part::members` of all parts but the first.
        later_parts: [UVec2; 2],
    }

    /// What the passes that hand out pairs, jobs and blocks keep of a tile for the next of them.
    struct TileWork {
        /// The sum of its lights' importance to each part.
        importance: Vec3,
        /// A light without a range that gives less illuminance than this is left out of its list.
        cut: f32,
        first_job: u32,
        jobs: u32,
    }

    /// How many pairs, jobs and blocks a square's tiles ask for.
    struct Wanted {
        counts: [u32; 3],
    }

    /// Where the blockers of some pixels can be.
    struct Bound {
        /// The face that holds all of their taps.
        face: u32,
        /// The greatest inverse distance of one that can reach them; 0 if none can.
        nearest: f32,
        /// The inverse distances of a near and a far layer of them, which are equal if one will do. 0 if each
        /// pixel has to search for its own.
        layers: Vec2,
        /// The part of the preset's taps that the light's share of the tile deserves.
        effort: f32,
    }

    /// A light that reaches a tile.
    struct Pair {
        light: u32,
        /// The tile and a bit for each part that is reached, until classification puts a verdict or the index of a
        /// block of the mask here.
        state: u32,
        /// As `Bound::effort`, or 0 if the light is faint in the tile.
        effort: f32,
        /// Each part's `Bound::nearest`, or 0 if the light does not reach it. In a graded pair, its corners instead.
        nearest: Vec3,
        /// The whole tile's `Bound::face`, and each part's face and verdict, as `include/work.glsl` packs them.
        findings: u32,
    }

    /// A pair that classification left open.
    struct Job {
        pair: u32,
        tile: u32,
        light: u32,
        /// Each part's `Bound::layers`.
        layers: [Vec2; PARTS],
    }

    struct CounterData {
        /// How many were handed out.
        pairs: u32,
        jobs: u32,
        blocks: u32,
        lit: u32,
        dark: u32,
        graded: u32,
        /// Pairs for which there was no room in a list, or no job or no block.
        overflowed: u32,
        /// Spread out, so that workgroups do not queue for one address.
        taps: [u32; 32],
    }

    struct DispatchData {
        classify: UVec3,
        search: UVec3,
        penumbra: UVec3,
        smoothing: UVec3,
        /// A workgroup for each tile, with its row first, if anything overflowed, and otherwise none.
        overflow: UVec3,
    }

    struct SmoothParams {
        /// 0 along rows, 1 along columns. The blocks that are read have their lines along it.
        axis: u32,
    }

    /// Section planes. A point is cut away if its dot product with one of them, as (point, 1), is above 0.
    struct Cuts {
        count: u32,
        planes: [Vec4; 6],
    }

    struct CasterParams {
        atlas_size: Vec2,
    }

    /// What it takes to trim a face's casters where they are inside the light or beyond a section plane.
    struct CasterFace {
        radius_m: f32,
        sun_m: f32,
        /// The middle of the region, and half of its side, in tangents.
        centre: Vec2,
        tangent: f32,
        /// Texels for each unit of tangent.
        scale: f32,
        /// As `CasterPlacement::region`.
        region: UVec2,
        /// In the face's axes, relative to the light.
        cuts: Cuts,
    }

    /// A position in the world, as a float and what is left over, so that differences keep about 48 bits.
    struct Place {
        high: Vec3,
        low: Vec3,
    }

    struct InstanceData {
        axes: Mat3,
        origin: Place,
        /// The box around the whole mesh, in the mesh's own space.
        centre: Vec3,
        half_size: Vec3,
        /// As `Instance::stretch`.
        stretch: f32,
        receives: f32,
    }

    /// Indices that stand for a shape.
    struct Level {
        /// How far they may be from it, in the mesh's units.
        error: f32,
        first_index: u32,
        index_count: u32,
    }

    /// The levels of a shape, from the finest.
    struct Levels {
        count: u32,
        levels: [Level; LEVELS],
    }

    /// A chunk of a mesh, which all of the mesh's instances share.
    struct Shape {
        /// Its box, in the mesh's own space.
        centre: Vec3,
        half_size: Vec3,
        first_vertex: u32,
        /// For the camera. The first has the mesh's own primitives.
        surface: Levels,
        caster: Levels,
    }

    /// One instance's copy of a shape, which is what the device culls.
    struct Cluster {
        instance: u32,
        shape: u32,
    }

    /// `VkDrawIndexedIndirectCommand`.
    struct DrawCommand {
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        first_vertex: u32,
        first_instance: u32,
    }

    /// An instance, as the camera sees it.
    struct Placement {
        /// Of the transform to relative positions.
        rows: [Vec4; 3],
        receives: f32,
    }

    /// An instance, as one shadow face sees it. It says all that `include/caster.glsl` needs of the face, so that one
    /// draw can serve many faces.
    struct CasterPlacement {
        rows: [Vec4; 3],
        /// In 16 bits each: the middle of the face's region, and half of its side, in texels.
        region: UVec2,
        /// For a sun, the negated distance of the point light that stands for it.
        near_m: f32,
        /// The face's place among the `CasterFace` records.
        face: u32,
    }

    /// Consecutive clusters to cull. Each is one candidate, and a dispatch has an invocation for each candidate.
    struct Task {
        /// The candidates in the tasks before it.
        first: u32,
        cluster: u32,
        /// How many indices make one of their primitives.
        corners: u32,
        /// For casters: the light, a bit for each of its faces to try, and where the table of commands starts.
        light: u32,
        faces: u32,
        table: u32,
    }

    /// What culling needs of a light that has faces to draw.
    struct CasterLight {
        place: Place,
        light_from_world: Mat3,
        range_m: f32,
        radius_m: f32,
        /// As `CasterPlacement::near_m`.
        near_m: f32,
        /// Its `CasterFace` records: the first, and a bit for each face that has one.
        first_face: u32,
        faces: u32,
        /// 1 if some caster may be inside it or beyond a section plane.
        trims: u32,
        /// In the light's axes.
        cuts: Cuts,
    }

    struct CullCastersParams {
        tasks: u32,
        /// How many invocations have work: one for each candidate, or for each command.
        count: u32,
        /// 0 if nothing is to be left out.
        culls: u32,
        /// How far the rasterizer may move a corner.
        rounding_texels: f32,
    }

    /// What culling needs of the camera.
    struct CullView {
        eye: Place,
        clip_from_relative: Mat4,
        /// As in `ViewData`.
        pixel_size: Vec4,
        size: Vec2,
        /// How many fine cells of depth there are along each axis.
        cells: UVec2,
        cuts: Cuts,
    }

    struct CullParams {
        tasks: u32,
        count: u32,
        /// 0 to draw the clusters that were seen in the last frame, and 1 to draw those that those do not hide.
        phase: u32,
        /// 0 if the last frame is not known, so that the first phase draws all that is in view.
        remembers: u32,
    }

    struct CullCounters {
        /// The low word, then the high one.
        primitives: UVec2,
        /// Clusters that were drawn, each once for each face.
        drawn: u32,
        occluded: u32,
        /// Placements that have been handed out.
        placed: u32,
    }

    struct GBufferParams {
        clip_from_relative: Mat4,
        size: Vec2,
    }

    struct PickParams {
        clip_from_relative: Mat4,
        number: u32,
    }

    struct PresentParams {
        /// Of the picture in the target.
        origin: UVec2,
        /// 1 if the target encodes sRGB by itself.
        decodes: u32,
    }

    /// Makes a texture's coordinates from both UV sets.
    struct UvTransform {
        u: Vec4,
        v: Vec4,
    }

    struct MaterialData {
        base_color: Vec4,
        /// Base colour, metallic-roughness, normal, occlusion, emissive.
        transforms: [UvTransform; 5],
        offsets: [Vec2; 5],
        /// A bit for each of those that is not neutral.
        textured: u32,
        /// 0 if the surface has no holes.
        alpha_cutoff: f32,
        /// The same, for its shadow.
        shadow_cutoff: f32,
        /// 1 if alpha is the share of a pixel that it covers.
        blends: u32,
        transmission: f32,
        unlit: u32,
        emissive: Vec3,
        /// 1 if the vertex colour multiplies emission.
        tints_emission: f32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
    }

    struct LightingParams {
        ambient: Vec3,
        /// Whether the G-buffer holds emission.
        emits: u32,
    }

    /// A morph target whose weight is not 0.
    struct Morph {
        /// Where its displacements of positions, normals and tangents start.
        first: [u32; 3],
        weight: f32,
    }

    struct PoseParams {
        vertices: u32,
        morphs: u32,
        /// For each vertex; 0 if the mesh is not skinned.
        influences: u32,
        /// In floats: where the attributes start, the size of one vertex's, and where in those two of them are.
        attributes: u32,
        stride: u32,
        normal: u32,
        tangent: u32,
    }

    struct EnvironmentData {
        /// As `Environment::irradiance` has it.
        irradiance: [Vec3; 9],
        /// Of the sharpest level; 0 if there is no environment.
        width: u32,
        /// The level that is seen as the background.
        backdrop: u32,
    }

    /// Relative.
    struct Box {
        low: Vec3,
        high: Vec3,
    }

    struct BlendedLightsParams {
        boxes: u32,
        /// Of light bits, for each box.
        words: u32,
    }

    struct BlendedParams {
        clip_from_relative: Mat4,
        ambient: Vec3,
        /// The greatest luminance that the target holds.
        brightest: f32,
        /// The light bits of this draw's box.
        first_word: u32,
        words: u32,
    }

    struct CompositeParams {
        /// Whether any blended surface was drawn.
        blended: u32,
    }

    struct TonemapParams {
        /// Whether there is an image of unlit colours.
        has_unlit: u32,
        meters_background: u32,
    }

    struct DebugParams {
        show: u32,
        light: u32,
    }
}
