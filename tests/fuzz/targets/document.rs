//! Any text is refused, or gives a document that survives being saved and opened again.
#![no_main]

use zeroset::document::Document;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(document) = Document::from_text(text) {
        assert_eq!(Document::from_text(&document.to_text()).unwrap().to_text(), document.to_text());
    }
});
