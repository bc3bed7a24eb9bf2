//! Seeded random use of the window.

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::kittest::{NodeT, Queryable};

use crate::driver::Window;
use crate::support::cases;

#[test]
fn random_actions_never_panic_and_undo_returns_to_the_start() {
    let cases = cases(600);
    act_and_undo(&mut Window::open(None, None), &mut fastrand::Rng::with_seed(cases.start), cases.count());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "It measures the whole process, so it has to run alone."]
fn memory_stays_level() {
    let (mut window, mut rng) = (Window::open(None, None), fastrand::Rng::with_seed(cases(0).start));
    // Opening the export dialog starts a second device, which is a cost paid once.
    (0..2).for_each(|_| window.press(Modifiers::COMMAND, Key::E));
    let round = |_| {
        act_and_undo(&mut window, &mut rng, 1000);
        window.settle();
        window.0.render().unwrap();
        // A rest of some seconds, by the window's clock.
        window.0.run_steps(300);
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u32>().unwrap() / 1024
    };
    let megabytes: Vec<u32> = (0..24).map(round).collect();
    println!("MB after each thousand actions: {megabytes:?}");
    // The caches fill in the first third. A heavy picture passes, but a leak lifts even the lowest figure.
    let [middle, last] = [8..16, 16..24].map(|rounds| *megabytes[rounds].iter().min().unwrap());
    assert!(last < middle + 30);
}

fn act_and_undo(window: &mut Window, rng: &mut fastrand::Rng, count: usize) {
    let start = window.document().clone();
    let texts = [
        "x",
        "y=",
        "a",
        "a=2",
        "sin ",
        "^2",
        "+",
        "(",
        ")",
        "<",
        " and ",
        "A: x^2+y^2<9",
        "(a,1)",
        "r=θ",
        "xy",
        "(y,x)",
        "[1,2]",
        "é",
        "\\frac{",
    ];
    let keys = [
        Key::Enter,
        Key::Backspace,
        Key::ArrowUp,
        Key::ArrowDown,
        Key::ArrowLeft,
        Key::ArrowRight,
        Key::Escape,
        Key::Home,
        Key::Delete,
    ];
    // These leave the document, or open a system dialog.
    let avoided = ["Menu", "Examples", "More examples…", "Save picture…"];
    for action in 0..count {
        let mut place = || Pos2::new(1100.0 * rng.f32(), 50.0 + 650.0 * rng.f32());
        let (from, to) = (place(), place());
        match rng.u8(0..10) {
            0..3 => window.0.event(Event::Text((*rng.choice(&texts).unwrap()).into())),
            3..5 => window.0.key_press_modifiers(
                [Modifiers::NONE, Modifiers::SHIFT, Modifiers::ALT][rng.usize(0..9).saturating_sub(6)],
                *rng.choice(&keys).unwrap(),
            ),
            5 => window.0.key_press_modifiers(
                Modifiers::COMMAND,
                rng.choice([Key::Z, Key::Y, Key::Enter, Key::Num9, Key::G, Key::L]).unwrap(),
            ),
            6 => [from, to].into_iter().zip([true, false]).for_each(|(pos, pressed)| {
                window.0.hover_at(pos);
                window.0.event(Event::PointerButton {
                    pos,
                    button: PointerButton::Primary,
                    pressed,
                    modifiers: Modifiers::NONE,
                });
            }),
            7 => [Event::PointerMoved(from), Event::Zoom(4f32.powf(2.0 * rng.f32() - 1.0))]
                .into_iter()
                .for_each(|event| window.0.event(event)),
            _ => {
                let is_safe = |label: Option<String>| label.is_some_and(|label| !avoided.contains(&label.as_str()));
                let controls: Vec<_> = window
                    .0
                    .query_all_by(|node| {
                        matches!(node.role(), Role::Button | Role::TextInput | Role::CheckBox) && is_safe(node.label())
                    })
                    .collect();
                rng.choice(&controls).unwrap().click_accesskit();
            }
        }
        window.0.step();
        if window
            .0
            .query_all_by(|node| {
                node.is_focused() && node.label().is_some_and(|label| avoided.contains(&label.as_str()))
            })
            .next()
            .is_some()
        {
            window.0.key_press_modifiers(Modifiers::COMMAND, Key::L);
        }
        if action % 50 == 0 {
            window.0.render().unwrap();
        }
    }
    assert!(window.document().differs_from(&start));
    for _ in 0..10 * count {
        if window.0.get_by_role_and_label(Role::Button, "Undo").accesskit_node().is_disabled() {
            break;
        }
        window.0.key_press_modifiers(Modifiers::COMMAND, Key::Z);
        window.0.step();
    }
    assert!(!window.document().differs_from(&start));
}
