//! Names, taken apart into their words.

/// In lower case. Digits, punctuation and a capital after a small letter each start a word.
pub fn split(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        let is_new = !previous.is_alphanumeric()
            || previous.is_numeric() != c.is_numeric()
            || (previous.is_lowercase() && c.is_uppercase());
        words.extend((c.is_alphanumeric() && is_new).then(String::new));
        words
            .last_mut()
            .filter(|_| c.is_alphanumeric())
            .into_iter()
            .for_each(|word| word.extend(c.to_lowercase()));
        previous = c;
    }
    words
}

/// Whether a name has one of these words, which are separated by spaces.
pub fn has_word(name: &str, among: &str) -> bool {
    split(name).iter().any(|word| among.split(' ').any(|known| known == word))
}

/// A name without its case, spaces and punctuation.
pub fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
