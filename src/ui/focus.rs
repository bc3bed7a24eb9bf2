//! The keyboard's place in the window: showing it, keeping it in sight, and never losing it.

use egui::style::ScrollAnimation;
use egui::{
    Context, Event, EventFilter, FocusDirection, Id, Key, LayerId, Order, Popup, Response, Stroke, StrokeKind, Ui,
    WidgetRect,
};
use glam::DVec2;

use super::theme::Tones;

#[derive(Default)]
pub struct Focus {
    /// The widgets that have had the keyboard since the last click, the latest last.
    trail: Vec<Id>,
    /// The widget that Escape let go of.
    released: Option<Id>,
    had_popup: bool,
    shows_ring: bool,
}

impl Focus {
    /// Runs after every widget. Tab stays within `dialog`.
    pub fn settle(&mut self, ui: &Ui, dialog: Option<LayerId>) {
        let context = ui.ctx();
        let pressed = |key: Key| ui.input(|input| input.key_pressed(key));
        if ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) {
            (self.trail, self.shows_ring) = (Vec::new(), false);
        }
        self.shows_ring |= ui.input(|input| input.raw.events.iter().any(is_keystroke));
        if pressed(Key::Escape) && !self.had_popup {
            self.released = self.trail.last().copied();
        }
        self.trail.retain(|&id| shown(context, id).is_some());
        match focused(context) {
            Some(widget) if self.trail.last() != Some(&widget.id) => self.arrive(context, widget, dialog),
            Some(_) => {}
            // Past the last widget, egui takes a frame to come round to the first.
            None if pressed(Key::Tab) => {}
            None => self.go_back(context),
        }
        self.had_popup = Popup::is_any_open(context);
        // A text field shows its caret instead.
        if let Some(widget) = focused(context).filter(|_| self.shows_ring && !context.text_edit_focused()) {
            let ring = widget.interact_rect.expand(3.0).intersect(context.content_rect());
            let stroke = Stroke::new(2.0, Tones::of(ui).accent);
            context.layer_painter(widget.layer_id).rect_stroke(ring, 8.0, stroke, StrokeKind::Inside);
        }
    }

    fn arrive(&mut self, context: &Context, widget: WidgetRect, dialog: Option<LayerId>) {
        let (is_in_popup, via) =
            (widget.layer_id.order >= Order::Foreground, context.memory(|memory| memory.focused_via()));
        // A menu that a click opened takes the first Tab.
        let menu = context.memory(|memory| memory.areas().top_layer_id(Order::Foreground));
        let dialog = menu.filter(|_| self.had_popup && self.trail.is_empty()).or(dialog);
        if let Some(layer) = dialog.filter(|layer| *layer != widget.layer_id && !is_in_popup)
            && let Some(via @ (FocusDirection::Next | FocusDirection::Previous)) = via
        {
            let stop = context.viewport(|viewport| {
                let widgets = viewport.this_pass.widgets.get_layer(layer);
                let mut stops = widgets.filter(|widget| widget.enabled && widget.sense.is_focusable());
                if via == FocusDirection::Next { stops.next() } else { stops.last() }.map(|widget| widget.id)
            });
            return stop.into_iter().for_each(|id| give(context, id));
        }
        if self.had_popup && !is_in_popup {
            Popup::close_all(context);
        }
        self.trail.retain(|&id| id != widget.id);
        self.trail.push(widget.id);
        self.released = None;
    }

    /// When a menu, a dialog or a button goes away, the keyboard returns to where it was before.
    fn go_back(&self, context: &Context) {
        let last = self.trail.last().filter(|id| Some(**id) != self.released).and_then(|&id| shown(context, id));
        match last {
            Some(widget) if !widget.enabled => {}
            Some(widget) if context.memory(|memory| memory.is_above_modal_layer(widget.layer_id)) => {
                give(context, widget.id)
            }
            // A dialog that has just closed blocks the window for one frame more.
            Some(_) => context.request_repaint(),
            None => {}
        }
    }
}

/// Modifiers alone are not, since they go with clicks too.
fn is_keystroke(event: &Event) -> bool {
    use Key::*;
    matches!(event, Event::Key { key, pressed: true, .. }
        if !matches!(key, ShiftLeft | ShiftRight | ControlLeft | ControlRight | AltLeft | AltRight | SuperLeft | SuperRight))
}

fn give(context: &Context, id: Id) {
    context.memory_mut(|memory| memory.request_focus(id));
    context.request_repaint();
}

/// The widget, if this frame has shown it yet.
fn shown(context: &Context, id: Id) -> Option<WidgetRect> {
    context.viewport(|viewport| viewport.this_pass.widgets.get(id).copied())
}

fn focused(context: &Context) -> Option<WidgetRect> {
    shown(context, context.memory(|memory| memory.focused())?)
}

/// Makes a widget the place where a modal dialog starts.
pub fn start_at(response: &Response) {
    let context = &response.ctx;
    if context.memory(|memory| memory.focused().is_none()) && !context.input(|input| input.key_pressed(Key::Tab)) {
        response.request_focus();
    }
}

/// Shows the contents of a scroll area, and scrolls to each widget there that the keyboard comes to.
pub fn followed(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let earlier = focused(ui.ctx()).map(|widget| widget.id);
    contents(ui);
    let inside = focused(ui.ctx()).filter(|widget| Some(widget.id) != earlier && widget.layer_id == ui.layer_id());
    let (key, id) = (ui.unique_id().with("followed"), inside.map(|widget| widget.id));
    let is_new = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(key), id)) != id;
    let is_by_key = ui.memory(|memory| memory.focused_via()) != Some(FocusDirection::None);
    if let Some(widget) = inside.filter(|_| is_new && is_by_key) {
        ui.scroll_to_rect_animation(widget.rect.expand(12.0), None, ScrollAnimation::none());
    }
}

/// The presses of the arrow keys, as a step on screen. The widget keeps the focus through them.
pub fn arrows(ui: &Ui, response: &Response) -> DVec2 {
    let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    let presses = |key: Key| ui.input(|input| input.num_presses(key)) as f64;
    DVec2::new(presses(Key::ArrowRight) - presses(Key::ArrowLeft), presses(Key::ArrowDown) - presses(Key::ArrowUp))
}
