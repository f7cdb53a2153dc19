//! The blake3 crate in each of its modes.

use blake3::Hasher;

use crate::api::{Answer, Chunks, adapter, sized, utf8};

adapter! {
    "blake3" {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "digest" via "reset" => hash_reset(message, earlier),
        "keyed" => mac(key, message),
        "keyed" via "stream" => mac_stream(key, message, chunks),
        "keyed" via "reset" => mac_reset(key, message, earlier),
        "squeeze" => squeeze(message, length),
        "squeeze" via "pieces" => squeeze_pieces(message, length, reads),
        "derive-key" => derive_key(material, context),
    }
}

fn hash(message: &[u8]) -> Answer {
    Ok(blake3::hash(message).as_bytes().to_vec())
}

fn hash_stream(message: &[u8], chunks: Chunks) -> Answer {
    finish(&chunks.feed(Hasher::new(), message, update))
}

fn hash_clone(message: &[u8], chunks: Chunks) -> Answer {
    finish(&chunks.feed_clones(Hasher::new(), message, update))
}

fn hash_reset(message: &[u8], earlier: &[u8]) -> Answer {
    finish(Hasher::new().update(earlier).reset().update(message))
}

fn mac(key: &[u8], message: &[u8]) -> Answer {
    Ok(blake3::keyed_hash(sized(key)?, message).as_bytes().to_vec())
}

fn mac_stream(key: &[u8], message: &[u8], chunks: Chunks) -> Answer {
    finish(&chunks.feed(Hasher::new_keyed(sized(key)?), message, update))
}

fn mac_reset(key: &[u8], message: &[u8], earlier: &[u8]) -> Answer {
    finish(Hasher::new_keyed(sized(key)?).update(earlier).reset().update(message))
}

fn squeeze(message: &[u8], length: usize) -> Answer {
    let mut output = vec![0; length];
    Hasher::new().update(message).finalize_xof().fill(&mut output);
    Ok(output)
}

fn squeeze_pieces(message: &[u8], length: usize, reads: Chunks) -> Answer {
    let mut reader = Hasher::new().update(message).finalize_xof();
    Ok(reads.fill(length, |piece| reader.fill(piece)))
}

fn derive_key(material: &[u8], context: &[u8]) -> Answer {
    finish(Hasher::new_derive_key(utf8(context)?).update(material))
}

fn update(state: &mut Hasher, piece: &[u8]) {
    state.update(piece);
}

fn finish(state: &Hasher) -> Answer {
    Ok(state.finalize().as_bytes().to_vec())
}
