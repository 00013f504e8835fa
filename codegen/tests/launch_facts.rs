//! What the generated code makes of the facts beyond a kernel's signature.

use syclcheck_codegen::{Emit, Sidecar, generate};
use syclcheck_metadata::{
    AddressSpace, Allocation, Class, Function, Gap, Kernel, Parameter, Properties, ReadWriteMode,
    Role, Target,
};

fn kernel(line: u32, parameters: Vec<Parameter>) -> Kernel {
    let mut kernel = Kernel::complete(parameters);
    (kernel.name, kernel.symbol) = (Some("K".into()), Some(format!("_ZTS{line}")));
    (kernel.file, kernel.line) = ("src/a.cpp".into(), line);
    kernel
}

fn code(kernels: Vec<Kernel>, emit: Emit) -> String {
    let sidecar = Sidecar::new(Target::Spir64, kernels);
    generate(&sidecar, emit).unwrap().code
}

fn assert_has(code: &str, part: &str) {
    assert!(code.contains(part), "no {part:?} in:\n{code}");
}

fn pointer(name: &str, role: Role) -> Parameter {
    Parameter::pointer(name, role, AddressSpace::Global, Target::Spir64)
}

fn unnamed(line: u32, function: &str, argument: &str) -> Kernel {
    let mut kernel = kernel(line, vec![]);
    kernel.function = Some(Function::new(function, vec![argument.into()]));
    (kernel.name, kernel.symbol) = (None, Some(format!("_ZTS{line}{argument}")));
    kernel
}

#[test]
fn an_unnamed_kernel_keeps_its_name_when_lines_move_or_others_are_left_out() {
    let names = |shift: u32, first_is_complete: bool| {
        let mut kernels = vec![
            unnamed(shift + 1, "reduce", "int"),
            unnamed(shift + 5, "reduce", "int"),
            unnamed(shift + 9, "SYCLStream::copy", "double"),
            unnamed(shift + 9, "SYCLStream::copy", "float"),
        ];
        kernels[0].complete = first_is_complete;
        let code = code(kernels, Emit::Rust);
        let name = |line: &str| Some(line.strip_prefix("pub struct ")?.replace(" {}", ""));
        code.lines().filter_map(name).collect::<Vec<_>>()
    };
    let expected = [
        "ReduceIntKernel1",
        "ReduceIntKernel2",
        "SyclStreamCopyDouble",
        "SyclStreamCopyFloat",
    ];
    assert_eq!(names(0, true), expected);
    assert_eq!(names(100, false), expected[1..]);
}

#[test]
fn a_binding_takes_only_the_proved_dimensions_and_size() {
    let mut sized = kernel(1, vec![]);
    (sized.dimensions, sized.required_sub_group_size) = (Some(2), Some(16));
    sized.required_work_group_size = Some(vec![2, 8]);
    let rust = code(vec![sized.clone()], Emit::Rust);
    assert_has(&rust, "impl launch::RunsOver<2> for K {}");
    assert_has(&rust, "WORK_GROUP_SIZE: &'static [usize] = &[2, 8];");
    let llvm = code(vec![sized.clone(), kernel(2, vec![])], Emit::Llvm);
    assert_has(
        &llvm,
        "!reqd_work_group_size !2 !intel_reqd_sub_group_size !3",
    );
    assert_has(&llvm, "!2 = !{i32 8, i32 2, i32 1}\n!3 = !{i32 16}\n");
    assert_has(&llvm, "declare !kernel_arg_addr_space !4");

    let rust = code(vec![sized, kernel(1, vec![])], Emit::Rust);
    assert_has(
        &rust,
        "impl<const ANY: usize> launch::RunsOver<ANY> for K {}",
    );
    assert!(!rust.contains("&[2, 8]"), "two units disagree");
}

#[test]
fn a_binding_passes_constants_checks_offsets_and_finds_held_pointers() {
    let mut data = pointer("data", Role::AccessorData);
    data.no_offset = Some(true);
    let mut scalar = Parameter::value("scalar", Role::Capture, Class::Float, 4, 4);
    scalar.constant = Some("0.4".into());
    let mut view = Parameter::value("view", Role::Capture, Class::Aggregate, 24, 8);
    view.pointer_offsets = Some(vec![0, 16]);
    let parameters = [&data.into_accessor(1)[..], &[scalar, view]].concat();
    let rust = code(vec![kernel(1, parameters)], Emit::Rust);
    assert_has(&rust, "to.push_no_offset(&self.data)?;");
    assert_has(&rust, "// scalar = 0.4\n        to.push(&0x3ecccccd_u32)?;");
    assert!(!rust.contains("pub scalar:"));
    assert_has(&rust, "self.view.pointers(&[0, 16])");
}

#[test]
fn llvm_spells_properties_as_dpcpp_does() {
    let mut given = Properties::default();
    (given.alignment, given.dwidth, given.latency) = (Some(16), Some(64), Some(0));
    (given.maxburst, given.read_write_mode) = (Some(4), Some(ReadWriteMode::ReadWrite));
    (given.unaliased, given.usm_kind) = (true, Some(Allocation::Device));
    let mut bus = pointer("bus", Role::Annotated);
    (bus.properties, bus.buffer_location) = (Some(given), 3);
    let parameters = vec![bus, pointer("vague", Role::Annotated)];
    let llvm = code(vec![kernel(1, parameters)], Emit::Llvm);
    let expected = concat!(
        r#"ptr addrspace(1) noalias "sycl-alignment"="16" "sycl-buffer-location"="3" "#,
        r#""sycl-dwidth"="64" "sycl-latency"="0" "sycl-maxburst"="4" "sycl-read-write-mode"="2" "#,
        r#""sycl-unaliased" "sycl-usm-kind"="1" %bus,"#,
    );
    assert_has(&llvm, expected);
    assert_has(&llvm, "; The properties of vague are not known.\n");
}

#[test]
fn images_samplers_and_local_memory_have_their_types() {
    let (local, target) = (AddressSpace::Local, Target::Spir64);
    let kernels = vec![kernel(
        1,
        vec![
            Parameter::pointer("tile", Role::LocalMemory, local, target),
            Parameter::image("photo", 2, true),
            Parameter::sampler("nearest"),
        ],
    )];
    let rust = code(kernels.clone(), Emit::Rust);
    assert_has(&rust, "pub tile: capture::LocalMemory<capture::Unknown>,");
    assert_has(&rust, "pub photo: capture::Image<'a>,");
    assert_has(&rust, "pub nearest: capture::Sampler<'a>,");
    let llvm = code(kernels.clone(), Emit::Llvm);
    let image = r#"target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %photo"#;
    assert_has(&llvm, image);
    assert_has(&llvm, r#"target("spirv.Sampler") %nearest"#);
    let gpu = generate(&Sidecar::new(Target::Nvptx64, kernels), Emit::Llvm).unwrap();
    assert_has(&gpu.left_out[0].reason, "`photo` is an image or a sampler");
}

#[test]
fn a_gap_is_a_warning_and_fails_in_strict_mode() {
    let mut sidecar = Sidecar::new(Target::Spir64, vec![kernel(1, vec![])]);
    sidecar.gaps.push(Gap::new("src/b.cpp", 7, "unread\ntext"));
    let warning = "src/b.cpp:7: kernels may be missing: unread\\ntext";
    for emit in [Emit::Llvm, Emit::Rust] {
        let generated = generate(&sidecar, emit).unwrap();
        assert_has(&generated.code, warning);
        assert_eq!(generated.gaps, [warning]);
        assert_has(&generated.strict().unwrap_err().to_string(), warning);
    }
}

#[test]
fn a_released_sidecar_gives_bindings_that_assume_nothing_new() {
    let json = include_str!("../../metadata/tests/fixtures/schema-1.json");
    let rust = generate(&Sidecar::from_json(json).unwrap(), Emit::Rust).unwrap();
    assert_has(&rust.code, "launch::RunsOver<ANY> for All<'_> {}");
    assert_has(&rust.code, "to.push(&self.pair_tile)?;");
}
