#![no_main]

dissent_fuzz::target!("encoding", encoding);
