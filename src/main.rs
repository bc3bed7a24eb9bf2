#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    zeroset::cli::run()
}
