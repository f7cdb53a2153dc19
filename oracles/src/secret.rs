//! Which fields are secret, and the values that a leak test sets against random ones.

use fastrand::Rng;

use crate::case::Case;
use crate::spec::Spec;

/// A secret field of an operation. One that takes only public inputs, as verification does, has none.
pub struct Secret {
    pub operation: u16,
    pub field: usize,
    /// The secret's length, which is public.
    pub length: usize,
    /// So many bytes at the start of the field are public, as is the seed of a lattice key's matrix.
    pub public_head: usize,
    /// So many bytes at the end of the field are public, as is the place where padding may stand.
    pub public_tail: usize,
    /// So many bytes after the secret are drawn anew for each call, in both classes, to fill a public field. A library
    /// may take a time that depends on its public result, and a result that never changed would stand out.
    pub fresh: usize,
    pub fixed: &'static [Fixed],
    /// The case for a secret and those bytes. All else in it is the same every time.
    pub build: &'static (dyn Fn(&[u8]) -> Case + Sync),
    /// Only the user knows whether it is one, so it is tested when they ask, and not in an audit.
    pub is_presumed: bool,
    /// The field is public, and the call works the secret out of it.
    pub computed: Option<&'static Computed>,
}

/// A secret that is in no field, as the plaintext of a decryption.
pub struct Computed {
    pub name: &'static str,
    /// One for each of the secret's classes.
    pub contrasts: Vec<Contrast>,
}

/// A class whose cases are constructed, each one anew, and timed against rivals of its own.
pub struct Contrast {
    /// Neighbours that share this ask the same thing under other keys, and only the first usable one is timed.
    pub question: &'static str,
    /// The name of what it is timed against.
    pub rival: &'static str,
    pub draw: Box<Draw>,
}

type Draw = dyn Fn(Part, &mut Rng) -> Case + Sync;

/// Which of a [`Contrast`]'s cases is wanted.
#[derive(Clone, Copy)]
pub enum Part {
    Class,
    Rival,
    /// A valid input under the same key. A subject that refuses it can't be tested on this class.
    Witness,
}

/// A kind of secret, of which one value stands against random ones.
pub struct Fixed {
    pub name: &'static str,
    /// Turns random bytes into that value.
    pub shape: fn(&mut [u8]),
}

impl Fixed {
    pub const USUAL: &[Fixed] = &[
        Fixed { name: "random", shape: |_| {} },
        Fixed { name: "zero", shape: |secret| secret.fill(0) },
        Fixed { name: "all-ones", shape: |secret| secret.fill(0xff) },
    ];
}

impl Secret {
    /// A key that is the first field of its operation. Primitives live as long as the process does.
    pub(crate) fn key(operation: u16, length: usize, build: impl Fn(&[u8]) -> Case + Sync + 'static) -> Self {
        let build = Box::leak(Box::new(build));
        Secret {
            operation,
            field: 0,
            length,
            public_head: 0,
            public_tail: 0,
            fresh: 0,
            fixed: Fixed::USUAL,
            build,
            is_presumed: false,
            computed: None,
        }
    }

    /// With a secret of the fixed class at this position, or with a random one.
    pub fn case(&self, fixed: Option<usize>, dice: &mut Rng) -> Case {
        if let Some(contrast) = fixed.and_then(|at| self.contrast(at)) {
            return (contrast.draw)(Part::Class, dice);
        }
        self.holding(fixed, random_bytes(self.length, dice), dice)
    }

    /// The next case to time of the class at this position. Its secret is the same under all dice, so that a
    /// confirmation meets the same leak. Only a computed one is new each time: a ciphertext that came again and again
    /// would stand out by itself, whatever it held.
    pub fn timed(&self, fixed: usize, dice: &mut Rng) -> Case {
        if self.is_computed() {
            return self.case(Some(fixed), dice);
        }
        self.holding(Some(fixed), random_bytes(self.length, &mut Rng::with_seed(0)), dice)
    }

    /// Whether [`Self::timed`] always gives one case.
    pub fn is_steady(&self) -> bool {
        !self.is_computed() && self.fresh == 0
    }

    fn holding(&self, fixed: Option<usize>, mut secret: Vec<u8>, dice: &mut Rng) -> Case {
        fixed.into_iter().for_each(|at| (self.fixed[at].shape)(&mut secret));
        secret.resize_with(self.length + self.fresh, || dice.u8(..));
        (self.build)(&secret)
    }

    /// What the class at this position is timed against.
    pub fn rival(&self, fixed: usize, dice: &mut Rng) -> Case {
        match self.contrast(fixed) {
            Some(contrast) => (contrast.draw)(Part::Rival, dice),
            None => self.case(None, dice),
        }
    }

    /// Only a constructed class has one.
    pub fn witness(&self, fixed: usize, dice: &mut Rng) -> Option<Case> {
        self.contrast(fixed).map(|contrast| (contrast.draw)(Part::Witness, dice))
    }

    /// No bytes of a case hold the secret, so there are none to mark, and cases differ in what is public too.
    pub fn is_computed(&self) -> bool {
        self.computed.is_some()
    }

    pub fn contrast(&self, fixed: usize) -> Option<&'static Contrast> {
        self.computed?.contrasts.get(fixed)
    }

    pub fn question(&self, fixed: usize) -> &'static str {
        self.contrast(fixed).map_or(self.fixed[fixed].name, |contrast| contrast.question)
    }

    /// The most classes that are timed in one subject. Each is a test of its own.
    pub fn tests(&self) -> u32 {
        let mut questions: Vec<&str> = (0..self.fixed.len()).map(|at| self.question(at)).collect();
        questions.dedup();
        questions.len() as u32
    }

    /// The bytes of a case that are secret. In a list, it is the first item.
    pub fn bytes<'a>(&self, spec: &Spec, case: &'a Case) -> &'a [u8] {
        let is_list = spec.operation_of(case).fields[self.field].kind == crate::spec::FieldKind::List;
        let field = if is_list { case.list_at(self.field)[0] } else { case.field(self.field) };
        &field[self.public_head..field.len() - self.public_tail]
    }

    /// `onto`, with the secret bytes of `from`. `None` if they differ in length.
    pub fn transplant(&self, spec: &Spec, from: &Case, onto: &Case) -> Option<Case> {
        let (secret, place) = (self.bytes(spec, from), self.bytes(spec, onto));
        let start = place.as_ptr().addr() - onto.wire().as_ptr().addr();
        let mut wire = onto.wire().to_vec();
        (secret.len() == place.len()).then(|| wire[start..][..place.len()].copy_from_slice(secret))?;
        Case::from_wire(spec, &wire)
    }

    pub fn field_name<'a>(&self, spec: &'a Spec) -> &'a str {
        let field = &spec.operations[usize::from(self.operation)].fields[self.field];
        self.computed.map_or(&field.name, |computed| computed.name)
    }
}

pub(crate) fn random_bytes(length: usize, dice: &mut Rng) -> Vec<u8> {
    let mut bytes = vec![0; length];
    dice.fill(&mut bytes);
    bytes
}
