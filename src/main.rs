#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    // A windowed program has no console, so it borrows that of whoever started it.
    #[cfg(windows)]
    // SAFETY: the call takes no pointers, and fails harmlessly if there is no console.
    unsafe {
        windows_sys::Win32::System::Console::AttachConsole(windows_sys::Win32::System::Console::ATTACH_PARENT_PROCESS);
    }
    zeroset::cli::run()
}
