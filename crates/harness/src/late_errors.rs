//! Reads the errors that come only as code is generated.

use dissent_subjects::Complaint;

/// A constant of a generic type that panics for one choice of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FailedConstant {
    /// With no path and no spaces, as in `Uint<4,4>`.
    pub ty: String,
    pub message: String,
}

impl FailedConstant {
    pub fn is_named_in(&self, code: &str) -> bool {
        types_with_constants(code).contains(&self.ty)
    }
}

/// One for each type that the complaint may be about. `call` is the one that it points to, if any.
pub fn failed_constants(complaint: &Complaint, call: &str) -> Vec<FailedConstant> {
    /// The code of every error in evaluating a constant.
    const EVALUATION_FAILED: &str = "E0080";
    if complaint.code.as_deref() != Some(EVALUATION_FAILED) {
        return Vec::new();
    }
    let message = complaint.message.lines().next().unwrap_or_default();
    let types = [&complaint.message, call].into_iter().flat_map(types_with_constants);
    types.map(|ty| FailedConstant { ty, message: message.to_owned() }).collect()
}

/// Those whose generic arguments are all numbers.
fn types_with_constants(code: &str) -> Vec<String> {
    let (code, mut types) = (code.replace("::<", "<").replace(", ", ","), Vec::new());
    for (at, _) in code.match_indices('<') {
        let name =
            code[..at].rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
        let arguments = code[at + 1..].split('>').next().unwrap_or_default();
        let are_numbers = arguments.split(',').all(|argument| argument.parse::<u128>().is_ok());
        if are_numbers && name.starts_with(char::is_uppercase) {
            types.push(format!("{name}<{arguments}>"));
        }
    }
    types
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_constant_is_laid_to_its_type_however_that_is_written() {
        let message =
            "evaluation panicked: too few limbs\nwhile instantiating `fn a::<impl Uint<4, 4>>::parse::<7>`";
        let complaint =
            Complaint { code: Some("E0080".to_owned()), message: message.to_owned(), lines: vec![] };
        let [failed] = &failed_constants(&complaint, "")[..] else { panic!() };
        assert!(failed.is_named_in("Vec<a::Uint<4, 4>>") && failed.is_named_in("a::Uint::<4, 4>::new()"));
        assert!(!failed.is_named_in("a::Uint<256, 4>") && !failed.is_named_in("a::BigUint<4, 4>"));
        assert_eq!(failed_constants(&complaint, "b::Signed::<4, 4>::MAX")[1].ty, "Signed<4,4>");
        assert_eq!(failed_constants(&Complaint { code: None, ..complaint }, ""), []);
    }
}
