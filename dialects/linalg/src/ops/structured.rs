//! The structured ops. The `row` of each is its [`Form`](crate::structured::Form): all that sets it apart.

use purlin_ir::constraint::*;
use purlin_ir::ops;
use purlin_ir::property::*;

use crate::attrs::{Function, IteratorKinds, Maps, TypeFn, WindowSteps};
use crate::body::Scalar::*;
use crate::body_check::reads_back_by_name;
use crate::structured::Form::{self, Fixed, Pointwise};
use crate::structured::{name_arguments, prepare};
use crate::{syntax, verify};

purlin_ir::property_kinds! {
    /// Indexing maps that an op gets from its name or its operands unless it has others.
    pub UsualMaps "an array of affine maps" -> &'static [purlin_ir::Attr],
        |ctx, attr| Maps::read(ctx, attr),
        |ctx, maps| Maps::write(ctx, maps),
        { storage: purlin_ir::property::Storage::OptionalAttribute };
}

ops! {
    /// Runs its body at each point of an iteration space, on the element of each operand that a map picks.
    op Generic "linalg.generic" (inputs: [ANY], outputs: [SHAPED]) -> (results: [RANKED_TENSOR]) {
        row: &Form::Generic;
        properties: (indexing_maps: Maps, iterator_types: IteratorKinds, doc: Str?, library_call: Str?);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_generic;
        print: syntax::print_generic;
        verify_regions: verify::structured;
        name_values: name_arguments;
    }

    /// Applies its body to corresponding elements of operands of one shape.
    op MapElements "linalg.map" (inputs: [TENSOR_OR_MEMREF], init: TENSOR_OR_MEMREF) -> (results: [TENSOR]) {
        row: &Form::Map;
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_payload;
        print: syntax::print_payload;
        verify_regions: verify::structured;
        verify: verify::map;
        result_name: "mapped";
        name_values: name_arguments;
    }

    /// Folds some dimensions of each input into an init. There are as many inits as inputs.
    op Reduce "linalg.reduce" (arguments: [TENSOR_OR_MEMREF]) -> (results: [TENSOR]) {
        row: &Form::Reduce;
        properties: (dimensions: I64Array);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_payload;
        print: syntax::print_payload;
        verify_regions: verify::structured;
        verify: verify::reduce;
        result_name: "reduced";
        name_values: name_arguments;
    }

    /// Copies the input so that dimension `i` of the init is dimension `permutation[i]` of the input.
    op Transpose "linalg.transpose" (input: TENSOR_OR_MEMREF, init: TENSOR_OR_MEMREF) -> (results: [TENSOR]) {
        row: &Form::Transpose;
        properties: (permutation: I64Array);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_payload;
        print: syntax::print_payload;
        fits_custom_form: reads_back_by_name;
        verify_regions: verify::structured;
        verify: verify::transpose;
        result_name: "transposed";
    }

    /// Repeats the input along the listed dimensions of the init.
    op Broadcast "linalg.broadcast" (input: TENSOR_OR_MEMREF, init: TENSOR_OR_MEMREF) -> (results: [TENSOR]) {
        row: &Form::Broadcast;
        properties: (dimensions: I64Array);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_payload;
        print: syntax::print_payload;
        fits_custom_form: reads_back_by_name;
        verify_regions: verify::structured;
        verify: verify::broadcast;
        result_name: "broadcasted";
    }

    /// Copies the input, converting each element to the output's type.
    op CopyElements "linalg.copy" (inputs: [ANY], outputs: [SHAPED]) -> (results: [RANKED_TENSOR]) {
        row: &Pointwise(Convert);
        properties: (cast: TypeFn?);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_named;
        print: syntax::print_named;
        fits_custom_form: reads_back_by_name;
        verify_regions: verify::structured;
    }

    /// Applies a function to elements of the inputs, which maps may transpose or broadcast.
    op Elementwise "linalg.elementwise" (inputs: [ANY], outputs: [SHAPED]) -> (results: [RANKED_TENSOR]) {
        row: &Form::Elementwise;
        properties: (kind: Function, indexing_maps: UsualMaps);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_named;
        print: syntax::print_named;
        fits_custom_form: reads_back_by_name;
        verify_regions: verify::structured;
        prepare: prepare;
    }

    /// A sum of products, whose maps may differ from the usual ones to transpose or broadcast an input.
    family Contraction (inputs: [ANY], outputs: [SHAPED]) -> (results: [RANKED_TENSOR]) {
        properties: (indexing_maps: UsualMaps, cast: TypeFn?);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_named;
        print: syntax::print_named;
        fits_custom_form: reads_back_by_name;
        verify_regions: verify::structured;
        prepare: prepare;
        verify: verify::matmul;
    } {
        /// The product of two matrices.
        Matmul "linalg.matmul" { row: &Fixed("mnk: mk,kn -> mn", MultiplyAdd); }
        /// A batch of `matmul`s.
        BatchMatmul "linalg.batch_matmul" { row: &Fixed("bmnk: bmk,bkn -> bmn", MultiplyAdd); }
        /// The sum of a batch of `matmul`s.
        BatchReduceMatmul "linalg.batch_reduce_matmul" { row: &Fixed("bmnk: bmk,bkn -> mn", MultiplyAdd); }
    }

    /// Any contraction of two inputs. The dimensions that the output lacks are summed.
    op Contract "linalg.contract" (inputs: [ANY], outputs: [SHAPED]) -> (results: [RANKED_TENSOR]) {
        row: &Form::Contract;
        properties: (indexing_maps: Maps, cast: TypeFn?);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_named;
        print: syntax::print_named;
        fits_custom_form: reads_back_by_name;
        verify_regions: verify::structured;
        prepare: prepare;
        verify: verify::contract;
    }

    /// A named op that has no properties.
    family Plain (inputs: [ANY], outputs: [SHAPED]) -> (results: [RANKED_TENSOR]) {
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_named;
        print: syntax::print_named;
        fits_custom_form: reads_back_by_name;
        verify_regions: verify::structured;
        prepare: prepare;
    } {
        /// Sets every element to a scalar.
        Fill "linalg.fill" { row: &Pointwise(Convert); verify: verify::fill; }
        /// `exp(x)`.
        Exp "linalg.exp" { row: &Pointwise(Apply(Function::Exp)); }
        /// `log(x)`.
        Log "linalg.log" { row: &Pointwise(Apply(Function::Log)); }
        /// `|x|`.
        Abs "linalg.abs" { row: &Pointwise(Apply(Function::Abs)); }
        /// `x` rounded up.
        Ceil "linalg.ceil" { row: &Pointwise(Apply(Function::Ceil)); }
        /// `x` rounded down.
        Floor "linalg.floor" { row: &Pointwise(Apply(Function::Floor)); }
        /// `-x`.
        Negf "linalg.negf" { row: &Pointwise(Apply(Function::Negf)); }
        /// `1 / x`.
        Reciprocal "linalg.reciprocal" { row: &Pointwise(Apply(Function::Reciprocal)); }
        /// `x` rounded to nearest, ties away from zero.
        Round "linalg.round" { row: &Pointwise(Apply(Function::Round)); }
        /// `sqrt(x)`.
        Sqrt "linalg.sqrt" { row: &Pointwise(Apply(Function::Sqrt)); }
        /// `1 / sqrt(x)`.
        Rsqrt "linalg.rsqrt" { row: &Pointwise(Apply(Function::Rsqrt)); }
        /// `x * x`.
        Square "linalg.square" { row: &Pointwise(Apply(Function::Square)); }
        /// `tanh(x)`.
        Tanh "linalg.tanh" { row: &Pointwise(Apply(Function::Tanh)); }
        /// `erf(x)`.
        Erf "linalg.erf" { row: &Pointwise(Apply(Function::Erf)); }
        /// `x + y`.
        Add "linalg.add" { row: &Pointwise(Apply(Function::Add)); }
        /// `x - y`.
        Sub "linalg.sub" { row: &Pointwise(Apply(Function::Sub)); }
        /// `x * y`.
        Mul "linalg.mul" { row: &Pointwise(Apply(Function::Mul)); }
        /// `x / y`, signed.
        Div "linalg.div" { row: &Pointwise(Apply(Function::Div)); }
        /// `x / y`, unsigned.
        DivUnsigned "linalg.div_unsigned" { row: &Pointwise(Apply(Function::DivUnsigned)); }
        /// `max(x, y)`, signed.
        Max "linalg.max" { row: &Pointwise(Apply(Function::MaxSigned)); }
        /// `min(x, y)`, signed.
        Min "linalg.min" { row: &Pointwise(Apply(Function::MinSigned)); }
        /// `x` to the power `y`.
        Powf "linalg.powf" { row: &Pointwise(Apply(Function::Powf)); }
        /// `y` where `x` holds, and otherwise `z`.
        Select "linalg.select" { row: &Pointwise(Apply(Function::Select)); }
        /// A batch of `matvec`s.
        BatchMatvec "linalg.batch_matvec" { row: &Fixed("bmk: bmk,bk -> bm", MultiplyAdd); }
        /// A batch of `mmt4d`s.
        BatchMmt4d "linalg.batch_mmt4d" { row: &Fixed("bMNKmnk: bMKmk,bNKnk -> bMNmn", MultiplyAdd); }
        /// A batch of `vecmat`s.
        BatchVecmat "linalg.batch_vecmat" { row: &Fixed("bnk: bk,bkn -> bn", MultiplyAdd); }
        /// A 1-D convolution without channels.
        Conv1d "linalg.conv_1d" { row: &Fixed("wx: (wx),x -> w", MultiplyAdd); }
        /// A 2-D convolution without channels.
        Conv2d "linalg.conv_2d" { row: &Fixed("hwyx: (hy)(wx),yx -> hw", MultiplyAdd); }
        /// A 3-D convolution without channels.
        Conv3d "linalg.conv_3d" { row: &Fixed("dhwzyx: (dz)(hy)(wx),zyx -> dhw", MultiplyAdd); }
        /// The dot product of two vectors.
        Dot "linalg.dot" { row: &Fixed("k: k,k -> ", MultiplyAdd); }
        /// A matrix times a vector.
        Matvec "linalg.matvec" { row: &Fixed("mk: mk,k -> m", MultiplyAdd); }
        /// A tiled matrix times the transpose of another.
        Mmt4d "linalg.mmt4d" { row: &Fixed("MNKmnk: MKmk,NKnk -> MNmn", MultiplyAdd); }
        /// A `batch_matmul` with a zero point for each input.
        QuantizedBatchMatmul "linalg.quantized_batch_matmul" {
            row: &Fixed("bmnk: bmk,bkn,, -> bmn", QuantizedMultiplyAdd);
        }
        /// A `matmul` with a zero point for each input.
        QuantizedMatmul "linalg.quantized_matmul" { row: &Fixed("mnk: mk,kn,, -> mn", QuantizedMultiplyAdd); }
        /// A vector times a matrix.
        Vecmat "linalg.vecmat" { row: &Fixed("nk: k,kn -> n", MultiplyAdd); }
    }

    /// A convolution or pooling. Its windows move by `strides` and sample every `dilations` elements; both default to
    /// 1.
    family Windowed (inputs: [ANY], outputs: [SHAPED]) -> (results: [RANKED_TENSOR]) {
        properties: (strides: WindowSteps?, dilations: WindowSteps?);
        traits: RECURSIVE_EFFECTS | RECURSIVELY_SPECULATABLE;
        regions: (body: block);
        parse: syntax::parse_named;
        print: syntax::print_named;
        fits_custom_form: reads_back_by_name;
        verify_regions: verify::structured;
        prepare: prepare;
        verify: verify::windows;
    } {
        /// A convolution of an NCW input by an FCW filter.
        Conv1dNcwFcw "linalg.conv_1d_ncw_fcw" { row: &Fixed("nfwcx: nc(wx),fcx -> nfw", MultiplyAdd); }
        /// A convolution of an NWC input by a WCF filter.
        Conv1dNwcWcf "linalg.conv_1d_nwc_wcf" { row: &Fixed("nwfxc: n(wx)c,xcf -> nwf", MultiplyAdd); }
        /// A convolution of an NCHW input by an FCHW filter.
        Conv2dNchwFchw "linalg.conv_2d_nchw_fchw" { row: &Fixed("nfhwcyx: nc(hy)(wx),fcyx -> nfhw", MultiplyAdd); }
        /// A convolution of an NCHW input by an FCHW filter, with zero points.
        Conv2dNchwFchwQ "linalg.conv_2d_nchw_fchw_q" {
            row: &Fixed("nfhwcyx: nc(hy)(wx),fcyx,, -> nfhw", QuantizedMultiplyAdd);
        }
        /// A convolution of an NGCHW input by an FGCHW filter.
        Conv2dNgchwFgchw "linalg.conv_2d_ngchw_fgchw" {
            row: &Fixed("ngfhwcyx: ngc(hy)(wx),fgcyx -> ngfhw", MultiplyAdd);
        }
        /// A convolution of an NGCHW input by a GFCHW filter.
        Conv2dNgchwGfchw "linalg.conv_2d_ngchw_gfchw" {
            row: &Fixed("ngfhwcyx: ngc(hy)(wx),gfcyx -> ngfhw", MultiplyAdd);
        }
        /// A convolution of an NGCHW input by a GFCHW filter, with zero points.
        Conv2dNgchwGfchwQ "linalg.conv_2d_ngchw_gfchw_q" {
            row: &Fixed("ngfhwcyx: ngc(hy)(wx),gfcyx,, -> ngfhw", QuantizedMultiplyAdd);
        }
        /// A convolution of an NHWC input by an FHWC filter.
        Conv2dNhwcFhwc "linalg.conv_2d_nhwc_fhwc" { row: &Fixed("nhwfyxc: n(hy)(wx)c,fyxc -> nhwf", MultiplyAdd); }
        /// A convolution of an NHWC input by an FHWC filter, with zero points.
        Conv2dNhwcFhwcQ "linalg.conv_2d_nhwc_fhwc_q" {
            row: &Fixed("nhwfyxc: n(hy)(wx)c,fyxc,, -> nhwf", QuantizedMultiplyAdd);
        }
        /// A convolution of an NHWC input by an HWCF filter.
        Conv2dNhwcHwcf "linalg.conv_2d_nhwc_hwcf" { row: &Fixed("nhwfyxc: n(hy)(wx)c,yxcf -> nhwf", MultiplyAdd); }
        /// A convolution of an NHWC input by an HWCF filter, with zero points.
        Conv2dNhwcHwcfQ "linalg.conv_2d_nhwc_hwcf_q" {
            row: &Fixed("nhwfyxc: n(hy)(wx)c,yxcf,, -> nhwf", QuantizedMultiplyAdd);
        }
        /// A convolution of an NHWGC input by a GFHWC filter.
        Conv2dNhwgcGfhwc "linalg.conv_2d_nhwgc_gfhwc" {
            row: &Fixed("nhwgfyxc: n(hy)(wx)gc,gfyxc -> nhwgf", MultiplyAdd);
        }
        /// A convolution of an NHWGC input by a GFHWC filter, with zero points.
        Conv2dNhwgcGfhwcQ "linalg.conv_2d_nhwgc_gfhwc_q" {
            row: &Fixed("nhwgfyxc: n(hy)(wx)gc,gfyxc,, -> nhwgf", QuantizedMultiplyAdd);
        }
        /// A convolution of an NCDHW input by an FCDHW filter.
        Conv3dNcdhwFcdhw "linalg.conv_3d_ncdhw_fcdhw" {
            row: &Fixed("nfdhwczyx: nc(dz)(hy)(wx),fczyx -> nfdhw", MultiplyAdd);
        }
        /// A convolution of an NDHWC input by a DHWCF filter.
        Conv3dNdhwcDhwcf "linalg.conv_3d_ndhwc_dhwcf" {
            row: &Fixed("ndhwfzyxc: n(dz)(hy)(wx)c,zyxcf -> ndhwf", MultiplyAdd);
        }
        /// A convolution of an NDHWC input by a DHWCF filter, with zero points.
        Conv3dNdhwcDhwcfQ "linalg.conv_3d_ndhwc_dhwcf_q" {
            row: &Fixed("ndhwfzyxc: n(dz)(hy)(wx)c,zyxcf,, -> ndhwf", QuantizedMultiplyAdd);
        }
        /// A depthwise convolution of an NCW input by a CW filter.
        DepthwiseConv1dNcwCw "linalg.depthwise_conv_1d_ncw_cw" { row: &Fixed("nwcx: nc(wx),cx -> ncw", MultiplyAdd); }
        /// A depthwise convolution of an NWC input by a WC filter.
        DepthwiseConv1dNwcWc "linalg.depthwise_conv_1d_nwc_wc" { row: &Fixed("nwcx: n(wx)c,xc -> nwc", MultiplyAdd); }
        /// A depthwise convolution of an NWC input by a WCM filter.
        DepthwiseConv1dNwcWcm "linalg.depthwise_conv_1d_nwc_wcm" {
            row: &Fixed("nwcmx: n(wx)c,xcm -> nwcm", MultiplyAdd);
        }
        /// A depthwise convolution of an NCHW input by a CHW filter.
        DepthwiseConv2dNchwChw "linalg.depthwise_conv_2d_nchw_chw" {
            row: &Fixed("nhwcyx: nc(hy)(wx),cyx -> nchw", MultiplyAdd);
        }
        /// A depthwise convolution of an NHWC input by an HWC filter.
        DepthwiseConv2dNhwcHwc "linalg.depthwise_conv_2d_nhwc_hwc" {
            row: &Fixed("nhwcyx: n(hy)(wx)c,yxc -> nhwc", MultiplyAdd);
        }
        /// A depthwise convolution of an NHWC input by an HWC filter, with zero points.
        DepthwiseConv2dNhwcHwcQ "linalg.depthwise_conv_2d_nhwc_hwc_q" {
            row: &Fixed("nhwcyx: n(hy)(wx)c,yxc,, -> nhwc", QuantizedMultiplyAdd);
        }
        /// A depthwise convolution of an NHWC input by an HWCM filter.
        DepthwiseConv2dNhwcHwcm "linalg.depthwise_conv_2d_nhwc_hwcm" {
            row: &Fixed("nhwcmyx: n(hy)(wx)c,yxcm -> nhwcm", MultiplyAdd);
        }
        /// A depthwise convolution of an NHWC input by an HWCM filter, with zero points.
        DepthwiseConv2dNhwcHwcmQ "linalg.depthwise_conv_2d_nhwc_hwcm_q" {
            row: &Fixed("nhwcmyx: n(hy)(wx)c,yxcm,, -> nhwcm", QuantizedMultiplyAdd);
        }
        /// A depthwise convolution of an NCDHW input by a CDHW filter.
        DepthwiseConv3dNcdhwCdhw "linalg.depthwise_conv_3d_ncdhw_cdhw" {
            row: &Fixed("ndhwzyxc: nc(dz)(hy)(wx),czyx -> ncdhw", MultiplyAdd);
        }
        /// A depthwise convolution of an NDHWC input by a DHWC filter.
        DepthwiseConv3dNdhwcDhwc "linalg.depthwise_conv_3d_ndhwc_dhwc" {
            row: &Fixed("ndhwzyxc: n(dz)(hy)(wx)c,zyxc -> ndhwc", MultiplyAdd);
        }
        /// A depthwise convolution of an NDHWC input by a DHWCM filter.
        DepthwiseConv3dNdhwcDhwcm "linalg.depthwise_conv_3d_ndhwc_dhwcm" {
            row: &Fixed("ndhwmzyxc: n(dz)(hy)(wx)c,zyxcm -> ndhwcm", MultiplyAdd);
        }
        /// Maximum pooling of an NCHW input.
        PoolingNchwMax "linalg.pooling_nchw_max" {
            row: &Fixed("nchwyx: nc(hy)(wx),yx -> nchw", Pool(Function::MaxSigned));
        }
        /// Sum pooling of an NCHW input.
        PoolingNchwSum "linalg.pooling_nchw_sum" { row: &Fixed("nchwyx: nc(hy)(wx),yx -> nchw", Pool(Function::Add)); }
        /// Maximum pooling of an NCW input.
        PoolingNcwMax "linalg.pooling_ncw_max" { row: &Fixed("ncwx: nc(wx),x -> ncw", Pool(Function::MaxSigned)); }
        /// Sum pooling of an NCW input.
        PoolingNcwSum "linalg.pooling_ncw_sum" { row: &Fixed("ncwx: nc(wx),x -> ncw", Pool(Function::Add)); }
        /// Maximum pooling of an NDHWC input.
        PoolingNdhwcMax "linalg.pooling_ndhwc_max" {
            row: &Fixed("ndhwczyx: n(dz)(hy)(wx)c,zyx -> ndhwc", Pool(Function::MaxSigned));
        }
        /// Minimum pooling of an NDHWC input.
        PoolingNdhwcMin "linalg.pooling_ndhwc_min" {
            row: &Fixed("ndhwczyx: n(dz)(hy)(wx)c,zyx -> ndhwc", Pool(Function::MinSigned));
        }
        /// Sum pooling of an NDHWC input.
        PoolingNdhwcSum "linalg.pooling_ndhwc_sum" {
            row: &Fixed("ndhwczyx: n(dz)(hy)(wx)c,zyx -> ndhwc", Pool(Function::Add));
        }
        /// Maximum pooling of an NHWC input.
        PoolingNhwcMax "linalg.pooling_nhwc_max" {
            row: &Fixed("nhwcyx: n(hy)(wx)c,yx -> nhwc", Pool(Function::MaxSigned));
        }
        /// Maximum pooling of an NHWC input, unsigned.
        PoolingNhwcMaxUnsigned "linalg.pooling_nhwc_max_unsigned" {
            row: &Fixed("nhwcyx: n(hy)(wx)c,yx -> nhwc", Pool(Function::MaxUnsigned));
        }
        /// Minimum pooling of an NHWC input.
        PoolingNhwcMin "linalg.pooling_nhwc_min" {
            row: &Fixed("nhwcyx: n(hy)(wx)c,yx -> nhwc", Pool(Function::MinSigned));
        }
        /// Minimum pooling of an NHWC input, unsigned.
        PoolingNhwcMinUnsigned "linalg.pooling_nhwc_min_unsigned" {
            row: &Fixed("nhwcyx: n(hy)(wx)c,yx -> nhwc", Pool(Function::MinUnsigned));
        }
        /// Sum pooling of an NHWC input.
        PoolingNhwcSum "linalg.pooling_nhwc_sum" { row: &Fixed("nhwcyx: n(hy)(wx)c,yx -> nhwc", Pool(Function::Add)); }
        /// Maximum pooling of an NWC input.
        PoolingNwcMax "linalg.pooling_nwc_max" { row: &Fixed("nwcx: n(wx)c,x -> nwc", Pool(Function::MaxSigned)); }
        /// Maximum pooling of an NWC input, unsigned.
        PoolingNwcMaxUnsigned "linalg.pooling_nwc_max_unsigned" {
            row: &Fixed("nwcx: n(wx)c,x -> nwc", Pool(Function::MaxUnsigned));
        }
        /// Minimum pooling of an NWC input.
        PoolingNwcMin "linalg.pooling_nwc_min" { row: &Fixed("nwcx: n(wx)c,x -> nwc", Pool(Function::MinSigned)); }
        /// Minimum pooling of an NWC input, unsigned.
        PoolingNwcMinUnsigned "linalg.pooling_nwc_min_unsigned" {
            row: &Fixed("nwcx: n(wx)c,x -> nwc", Pool(Function::MinUnsigned));
        }
        /// Sum pooling of an NWC input.
        PoolingNwcSum "linalg.pooling_nwc_sum" { row: &Fixed("nwcx: n(wx)c,x -> nwc", Pool(Function::Add)); }
    }
}
