//! Text from a file, made fit to show.

/// Escapes, as `\n` or `\u{202e}`, each character that would command a terminal, start a line or reorder the text
/// around it. Letters of every script stay as they are, and so does text that has been through it already.
///
/// ```
/// assert_eq!(antumbra::printable("灯\n\u{202e}"), r"灯\n\u{202e}");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        if is_command(letter) { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown
}

fn is_command(letter: char) -> bool {
    let is_separator = matches!(letter, '\u{2028}' | '\u{2029}');
    // Unicode's property Bidi_Control [UAX #9, section 2].
    let is_bidi =
        matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    letter.is_control() || is_separator || is_bidi
}
