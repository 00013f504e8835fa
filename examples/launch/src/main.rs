//! Numbers a 2 by 3 tile in a 4 by 6 grid, and prints the grid.

use launch::kernels::NumberTile;
use launch::kernels::capture::Accessor;
use launch::kernels::launch::{Launch, Range};
use launch::{Device, KERNELS};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::open()?;
    let program = device.build(KERNELS)?;
    let grid = device.upload(&[0; 4 * 6])?;
    let kernel = NumberTile {
        tile: Accessor::new(&grid, [4, 6]).ranged([2, 3], [1, 2]),
        first: 1,
    };
    // SAFETY: each work item writes one element of the tile.
    unsafe { kernel.launch(&device.queue, &program, Range::new([2, 3]))? };
    for row in device.download(&grid)?.chunks(6) {
        println!("{row:?}");
    }
    Ok(())
}
