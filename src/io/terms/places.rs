//! The names that the columns of spans and boxes may have, each without its case and punctuation, and the likeliest first.

pub const SPAN: [&str; 2] = [
    "start begin startoffset startchar charstart startidx startindex starttoken tokenstart spanstart startpos onset",
    "end stop endoffset endchar charend endidx endindex endtoken tokenend spanend endpos offset",
];
pub const CORNERS: [&str; 4] = [
    "x0 x1 xmin minx left xtl",
    "y0 y1 ymin miny top ytl",
    "x1 x2 xmax maxx right xbr",
    "y1 y2 ymax maxy bottom ybr",
];
pub const CORNER_AND_SIZE: [&str; 4] =
    ["x x0 xmin left bboxx", "y y0 ymin top bboxy", WIDTH, HEIGHT];
pub const CENTER_AND_SIZE: [&str; 4] = [
    "cx xc xcenter xcentre centerx centrex",
    "cy yc ycenter ycentre centery centrey",
    WIDTH,
    HEIGHT,
];

const WIDTH: &str = "w bboxwidth bboxw boxwidth width";
const HEIGHT: &str = "h bboxheight bboxh boxheight height";
