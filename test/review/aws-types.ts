// One object of each of 20 common AWS types. Each is named "it", and is imported by its id.

const TRUST =
  'jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })';

export const AWS_TYPES = {
  aws_vpc: 'cidr_block = "10.0.0.0/16"\ntags = { Name = "main" }',
  aws_subnet: 'vpc_id = aws_vpc.it.id\ncidr_block = "10.0.1.0/24"\navailability_zone = "us-east-1a"',
  aws_internet_gateway: 'vpc_id = aws_vpc.it.id',
  aws_route_table:
    'vpc_id = aws_vpc.it.id\nroute {\ncidr_block = "0.0.0.0/0"\ngateway_id = aws_internet_gateway.it.id\n}',
  aws_security_group:
    'name = "web"\nvpc_id = aws_vpc.it.id\ningress {\nfrom_port = 443\nto_port = 443\nprotocol = "tcp"\ncidr_blocks = ["0.0.0.0/0"]\n}',
  aws_instance: 'ami = "ami-12c6146b"\ninstance_type = "t3.micro"\nsubnet_id = aws_subnet.it.id',
  aws_eip: 'domain = "vpc"',
  aws_ebs_volume: 'availability_zone = "us-east-1a"\nsize = 8',
  aws_launch_template: 'name = "web"\nimage_id = "ami-12c6146b"\ninstance_type = "t3.micro"',
  aws_lb_target_group: 'name = "web"\nport = 80\nprotocol = "HTTP"\nvpc_id = aws_vpc.it.id',
  aws_s3_bucket: 'bucket = "assets"',
  aws_iam_role: `name = "web"\nassume_role_policy = ${TRUST}`,
  aws_iam_policy:
    'name = "read"\npolicy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "arn:aws:s3:::assets/$${aws:username}/*" }] })',
  aws_sqs_queue: 'name = "jobs"',
  aws_sns_topic: 'name = "alerts"',
  aws_dynamodb_table:
    'name = "locks"\nbilling_mode = "PAY_PER_REQUEST"\nhash_key = "id"\nattribute {\nname = "id"\ntype = "S"\n}',
  aws_kms_key: 'description = "data"',
  aws_cloudwatch_log_group: 'name = "/web"\nretention_in_days = 14',
  aws_ssm_parameter: 'name = "/web/colour"\ntype = "String"\nvalue = "a-parameter-value"',
  aws_ecr_repository: 'name = "web"',
};
