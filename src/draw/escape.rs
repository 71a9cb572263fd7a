//! Users' text, made safe inside an XML element or attribute.

pub(super) fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;"), ('\\', "&#92;")];
    entities.into_iter().fold(text.to_string(), |text, (letter, entity)| text.replace(letter, entity))
}
