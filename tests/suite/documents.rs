//! Files, recovery, undo and the view.

use std::fs;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use glam::DVec2;
use zeroset::document::{Dash, Document, Edit, FileError, History, Recovered, Recovery, View, write_atomically};

const VERSION_1: &str = include_str!("../data/version-1.zeroset");

#[test]
fn a_version_1_file_opens_whole_and_saves_unchanged() {
    let document = Document::from_text(VERSION_1).unwrap();
    assert_eq!(
        document.rows.iter().map(|row| row.text.as_str()).collect::<Vec<_>>(),
        ["a = 2", "y = (a + \"x\\", "(1, 2)", "xy", "(y, -x)"]
    );
    assert_eq!(
        (document.view.x, document.degrees, document.axes.y.log),
        ([2.999999999997, 3.0000000000030003], true, true)
    );
    assert_eq!(
        (document.rows[0].slider.step, document.rows[1].style.dash, document.rows[3].field.range),
        (0.5, Dash::Dotted, Some([-2.0, 5.0]))
    );
    assert_eq!(document.to_text(), VERSION_1);
}

#[test]
fn a_file_that_went_through_notepad_opens_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zeroset");
    fs::write(&path, format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))).unwrap();
    assert_eq!(Document::open(&path).unwrap().to_text(), VERSION_1);
}

#[test]
fn damaged_and_newer_files_say_so() {
    let message = |text: &str| Document::from_text(text).unwrap_err().to_string();
    assert!(matches!(Document::from_text("zeroset = 2\nnovelty = true"), Err(FileError::Newer(2))));
    assert!(message(&VERSION_1.replace("hidden = true", "hidden = tru")).contains("Line "));
    assert!(message(&VERSION_1.replace("width = 4.0", "width = nan")).contains("width of row 2"));
    assert!(message("zeroset = 1\n[view]\nx = [1.0, 1.0]").contains("view"));
    assert!(message("").contains("not a zeroset document"));
}

#[test]
fn a_failed_save_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zeroset");
    fs::write(&path, VERSION_1).unwrap();
    let full_disk = write_atomically(&path, |file| {
        file.write_all(&[b'#'; 1 << 16]).and(Err(io::Error::from(io::ErrorKind::StorageFull)))
    });
    assert_eq!(full_disk.unwrap_err().kind(), io::ErrorKind::StorageFull);

    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(Document::of(["y=x"]).save(&path).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), VERSION_1);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

/// Not even root may write there.
#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_is_an_error() {
    assert!(matches!(Document::of(["y=x"]).save("/proc/a.zeroset".as_ref()), Err(FileError::Io(_))));
}

/// Run by the next test, in a process of its own.
#[test]
#[ignore = "runs until it is killed"]
fn saves_for_ever() {
    let folder = std::path::PathBuf::from(std::env::var_os("ZEROSET_FOLDER").unwrap());
    let (slot, _) = Recovery::claim(&folder, |_| false).unwrap();
    for round in 0.. {
        let document = Document::of(vec![format!("y={round}"); 2000]);
        document.save(&folder.join("a.zeroset")).unwrap();
        slot.keep(Some(&Recovered { document, path: None })).unwrap();
        io::stdout().write_all(b"saved\n").unwrap();
    }
}

#[test]
fn a_kill_during_editing_or_saving_leaves_whole_documents() {
    for delay in [0, 2, 5, 9, 14] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(std::env::current_exe().unwrap());
        let mut child = command
            .args(["--ignored", "saves_for_ever"])
            .env("ZEROSET_FOLDER", folder.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = io::BufRead::lines(io::BufReader::new(child.stdout.take().unwrap()));
        assert!(lines.any(|line| line.unwrap().ends_with("saved")));
        assert!(Recovery::claim(folder.path(), |_| true).unwrap().1.is_none(), "a live window's work is its own");
        std::thread::sleep(std::time::Duration::from_millis(delay));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(Document::open(&folder.path().join("a.zeroset")).unwrap().rows.len(), 2000);
        assert_eq!(Recovery::claim(folder.path(), |_| true).unwrap().1.unwrap().document.rows.len(), 2000);
    }
}

#[test]
fn a_gesture_is_one_undo_step_and_panning_is_none() {
    let mut history = History::new(Document::of(["y"]));
    let start = history.document().clone();
    for (text, gesture) in [("y=", 1), ("y=x", 1), ("y=x+1", 2)] {
        history.apply(vec![Edit::Update(start.rows[0].with_text(text))], Some(gesture));
    }
    let panned = start.view.panned(DVec2::X);
    history.look_at(panned);
    history.undo();
    assert_eq!(history.document().rows[0].text, "y=x");
    history.undo();
    assert_eq!(*history.document(), Document { view: panned, ..start });
    history.redo();
    assert_eq!(history.document().rows[0].text, "y=x");
}

#[test]
fn zoom_stops_at_its_limits_and_can_come_back() {
    for (pivot, factor, limit) in
        [(DVec2::ZERO, 3.0, 1e-100), (DVec2::new(3.0, 4.0), 3.0, 4e-12), (DVec2::ZERO, 0.3, 1e100)]
    {
        let view = (0..400).fold(View::default(), |view, _| view.zoomed(DVec2::splat(factor), pivot));
        assert!(view.is_usable() && (0.7..1.4).contains(&(view.size().x / limit)), "{view:?}");
        assert_ne!(view.zoomed(DVec2::splat(factor.recip()), pivot), view);
    }
}

#[test]
fn every_display_shows_the_whole_frame_undistorted() {
    let view = View { stretch: 3.0, ..View::default() };
    for size in [DVec2::new(300.0, 2000.0), DVec2::new(3840.0, 500.0)] {
        let (shown, scale) = (view.fitted(size), size / view.fitted(size).size());
        assert!(
            shown.min().cmple(view.min()).all()
                && shown.centre() == view.centre()
                && (shown.x == view.x || shown.y == view.y)
        );
        assert!((scale.y / scale.x - 3.0).abs() < 1e-12);
    }
}

#[test]
fn undo_keeps_fewer_steps_of_a_huge_document() {
    let mut history = zeroset::document::History::new(Document::of(vec![""; 10_000]));
    for step in 0..500 {
        let row = history.document().rows[0].with_text(step.to_string());
        history.apply(vec![zeroset::document::Edit::Update(row)], None);
    }
    while history.can_undo() {
        history.undo();
    }
    assert_eq!(history.document().rows[0].text, "99");
}
