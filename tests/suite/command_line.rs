//! The built program, as a script would run it.

use std::process::{Command, Output};

fn run(folder: &std::path::Path, arguments: &[&str], environment: &[(&str, &str)]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_zeroset"))
        .current_dir(folder)
        .args(arguments)
        .envs(environment.iter().copied())
        .output()
        .unwrap()
}

#[test]
fn eval_prints_one_answer() {
    for (arguments, answer) in
        [(&["-x^2", "--at", "-3,0"][..], "-9\n"), (&["A", "--define=A: x<1"], "true\n"), (&["1/0"], "undefined\n")]
    {
        assert_eq!(String::from_utf8(run(".".as_ref(), &[&["eval"], arguments].concat(), &[]).stdout).unwrap(), answer);
    }
}

#[test]
fn bad_input_exits_2_with_its_cause_and_writes_nothing() {
    let (folder, inputs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let noise = inputs.path().join("noise.zeroset");
    std::fs::write(&noise, Vec::from_iter((0..4000u64).map(|seed| fastrand::Rng::with_seed(seed).u8(..)))).unwrap();
    for (arguments, cause) in [
        (&["--define=a=1+", "--expr=y=a"][..], "row 1, column 4"),
        (&["--view=1,1,0,1"], "lower bound"),
        (&["--view=NaN,1,0,1"], "finite"),
        (&["--view=1,1.000000000000001,0,1"], "1e-12"),
        (&["--size=0x10"], "between 1 and"),
        (&["--size=9000x9000", "--scale=9"], "between 1 and"),
        (&["--scale=NaN"], "scale"),
        (&["--color=red"], "#RRGGBB"),
        (&["--fill-opacity=2"], "0 to 1"),
        (&[noise.to_str().unwrap()], "not a zeroset document"),
    ] {
        let output = run(folder.path(), &[&["render", "--output=a.png"], arguments].concat(), &[]);
        assert_eq!(output.status.code(), Some(2), "{arguments:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}

#[test]
fn without_an_adapter_it_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let output = run(folder.path(), &["render", "--output=a.png", "--expr=y=x"], &[("WGPU_BACKEND", "webgpu")]);
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"),
        "{output:?}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_gl_back_end_draws_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let [vulkan, gl] = ["vulkan", "gl"].map(|backend| {
        let arguments = [
            "render",
            "--output=a.png",
            "--transparent",
            "--expr=sin(x)cos(y) {x>5}",
            "--expr=x^2+y^2<=25 xor y>tan x",
            "--expr=y=sin(x^3)",
        ];
        let output = run(folder.path(), &arguments, &[("WGPU_BACKEND", backend)]);
        assert!(output.status.success(), "{output:?}");
        crate::support::rgba(std::fs::read(folder.path().join("a.png")).unwrap())
    });
    assert!(crate::support::differing(&vulkan, &gl, 0.2) < 0.001);
}
