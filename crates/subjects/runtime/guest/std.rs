//! What adapters and harnesses know as `std` on a bare processor: `core` and `alloc` under their usual names,
//! and a few things that are simple where there is one thread and no unwinding. The crates under test never see it.

#![no_std]

extern crate alloc as alloc_crate;

pub use core::*;

pub use alloc_crate::{borrow, boxed, collections, fmt, format, rc, slice, str, string, vec};

pub mod prelude {
    pub mod rust_2024 {
        pub use core::prelude::rust_2024::*;

        pub use alloc_crate::borrow::ToOwned;
        pub use alloc_crate::boxed::Box;
        pub use alloc_crate::string::{String, ToString};
        pub use alloc_crate::vec::Vec;
        pub use alloc_crate::{format, vec};

        pub use crate::thread_local;
    }
}

pub mod ffi {
    pub use core::ffi::*;

    pub use alloc_crate::ffi::*;
}

pub mod process {
    pub fn abort() -> ! {
        panic!("aborted")
    }
}

#[macro_export]
macro_rules! thread_local {
    ($($visibility:vis static $name:ident: $kind:ty = $value:expr);* $(;)?) => {
        $($visibility static $name: $crate::thread::LocalKey<$kind> = $crate::thread::LocalKey::new(|| $value);)*
    };
}

pub mod thread {
    use core::cell::RefCell;

    use crate::sync::LazyLock;

    pub type Result<T> = core::result::Result<T, alloc_crate::boxed::Box<dyn core::any::Any + Send>>;

    pub struct LocalKey<T>(LazyLock<T>);

    impl<T> LocalKey<T> {
        pub const fn new(make: fn() -> T) -> Self {
            LocalKey(LazyLock::new(make))
        }

        pub fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R {
            work(&self.0)
        }
    }

    impl<T> LocalKey<RefCell<T>> {
        pub fn with_borrow<R>(&self, work: impl FnOnce(&T) -> R) -> R {
            work(&self.0.borrow())
        }

        pub fn with_borrow_mut<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
            work(&mut self.0.borrow_mut())
        }

        pub fn set(&self, value: T) {
            self.0.replace(value);
        }
    }
}

pub mod panic {
    pub use core::panic::*;

    pub fn catch_unwind<T>(work: impl FnOnce() -> T) -> crate::thread::Result<T> {
        Ok(work())
    }

    pub fn resume_unwind(_: alloc_crate::boxed::Box<dyn core::any::Any + Send>) -> ! {
        crate::process::abort()
    }
}

pub mod sync {
    use core::cell::{LazyCell, OnceCell, RefCell, RefMut};
    use core::ops::Deref;
    pub use core::sync::*;

    #[cfg(target_has_atomic = "ptr")]
    pub use alloc_crate::sync::*;

    pub type OnceLock<T> = OnOneThread<OnceCell<T>>;
    pub type LazyLock<T, F = fn() -> T> = OnOneThread<LazyCell<T, F>>;
    pub type Mutex<T> = OnOneThread<RefCell<T>>;

    pub struct OnOneThread<T>(T);

    /// No lock is ever poisoned, since a panic ends the program.
    #[derive(Debug)]
    pub struct PoisonError<T>(T);

    // SAFETY: the program has one thread, and no interrupts.
    unsafe impl<T> Sync for OnOneThread<T> {}

    impl<T> OnceLock<T> {
        pub const fn new() -> Self {
            OnOneThread(OnceCell::new())
        }
    }

    impl<T> Deref for OnceLock<T> {
        type Target = OnceCell<T>;

        fn deref(&self) -> &OnceCell<T> {
            &self.0
        }
    }

    impl<T, F: FnOnce() -> T> LazyLock<T, F> {
        pub const fn new(make: F) -> Self {
            OnOneThread(LazyCell::new(make))
        }
    }

    impl<T, F: FnOnce() -> T> Deref for LazyLock<T, F> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.0
        }
    }

    impl<T> Mutex<T> {
        pub const fn new(value: T) -> Self {
            OnOneThread(RefCell::new(value))
        }

        pub fn lock(&self) -> Result<RefMut<'_, T>, PoisonError<RefMut<'_, T>>> {
            Ok(self.0.borrow_mut())
        }
    }

    impl<T> PoisonError<T> {
        pub fn into_inner(self) -> T {
            self.0
        }
    }
}

pub mod alloc {
    use core::ptr::null_mut;

    pub use alloc_crate::alloc::*;

    /// The emulator gives it pages only as they are touched.
    const HEAP_BYTES: usize = 1 << 29;
    const PAGE_BYTES: usize = 4096;

    #[repr(align(4096))]
    struct Heap([u8; HEAP_BYTES]);

    static mut HEAP: Heap = Heap([0; HEAP_BYTES]);
    static mut USED_BYTES: usize = 0;
    /// For each power of two, the first free block of that size. It holds the address of the next.
    static mut FREE: [*mut u8; usize::BITS as usize] = [null_mut(); usize::BITS as usize];

    pub struct System;

    fn size_class(layout: Layout) -> usize {
        layout.size().max(layout.align()).max(16).next_power_of_two().trailing_zeros() as usize
    }

    // SAFETY: blocks don't overlap, each is aligned to its size or to a page, and there is one thread.
    unsafe impl GlobalAlloc for System {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            let class = size_class(layout);
            let size: usize = 1 << class;
            // SAFETY: a free block is ours, and has room for an address. A new one lies within the heap.
            unsafe {
                let (free, start) = (FREE[class], USED_BYTES.next_multiple_of(size.min(PAGE_BYTES)));
                if layout.align() > PAGE_BYTES || (free.is_null() && size > HEAP_BYTES - start) {
                    return null_mut();
                }
                if free.is_null() {
                    USED_BYTES = start + size;
                    return (&raw mut HEAP.0).cast::<u8>().add(start);
                }
                FREE[class] = free.cast::<*mut u8>().read();
                free
            }
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            // SAFETY: the caller has given the block up.
            unsafe {
                block.cast::<*mut u8>().write(FREE[size_class(layout)]);
                FREE[size_class(layout)] = block;
            }
        }
    }
}
